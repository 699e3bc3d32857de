### Why a run, a merge or another job did not finish.

## Runs

worker-died = its worker died
worker-died-times = its worker died { $count } times
worker-stopped = its worker was stopped
hq-restarted = HQ was restarted
hq-restored-from-backup = HQ was restored from a backup
producer-left-undecided = the producer left it undecided
context-full = its context is full
own-budget-spent = its own budget is spent
task-budget-spent = the task's budget is spent
day-budget-spent = the day's budget is spent
source-budget-spent = the source's budget is spent
month-budget-spent = the month's budget is spent
ended-turn-without-submitting = it ended its turn without submitting
waits-owner-answer = it waits for the owner's answer
waits-reply-from = it waits for a reply from { $goal }
ran-over-minutes = it ran for over { $count } minutes
hung-minutes = it hung for { $count } minutes
replies-kept-arriving-cut = its replies kept arriving cut
replies-kept-arriving-broken = its replies kept arriving broken
kept-calling-same-result = it kept calling { $name }, with the same result
owner-stopped = the owner stopped it
owner-paused-work = the owner paused the work
task-cancelled = the task was cancelled
it-was-handed-to = it was handed to the { $who }
runs-row-ended-without = { $count } runs in a row ended without submitting
ci-failed-commits = CI has failed on { $count } commits of { $url }

## Models

model-provider-failing = the model provider is failing
model-provider-refuses-account = the model provider refuses the account
model-provider-down-so = the model provider is down, so the fallback takes over
plan-reached-limit = the plan has reached its limit
model-refused-grounds-safety = the model refused on grounds of safety: { $said }
provider-rejected-request = the provider rejected its request: { $said }
gave-no-reason = It gave no reason.
nothing-answers-at-address = Nothing answers at its address.
reply-unreadable = Its reply is unreadable: { $text }
no-known-price = { $name } has no known price.
provider-no-key-set = The provider { $name } has no key: set { $text }.
there-no-provider-set = There is no provider { $name }: set { $api } and { $key }.
hq-knows-no-address = HQ knows no address at which { $name } speaks { $api }: set { $setting }.
must-web-address-no = { $name } must be a web address with no password: https://HOST/PATH.
character-no-key-paste = { $name } has a character that no key has: paste it again.
wrong-choose-from = { $name } is wrong: choose from { $names }.
hq-not-signed-chatgpt = HQ is not signed in to ChatGPT: run `hq login chatgpt`.
chatgpt-sign-ended-run = The ChatGPT sign-in has ended: run `hq login chatgpt`.
openai-did-not-renew = OpenAI did not renew the ChatGPT sign-in (HTTP { $count }): try again later.
cannot-reach-check-network = Cannot reach { $url } ({ $said }): check the network.

## Git

could-not-reach-check = Could not reach { $url } ({ $said }): check the address, and that git can use it from this account with no prompt for a password.
hq-cannot-push-give = HQ cannot push to { $url } ({ $said }): give its token or key that right.
refused-push-settle-there = { $url } refused the push to { $name } ({ $said }): settle that there.
git-failed-correct-try = git { $name } failed ({ $said }): correct that and try again.
git-failed-check-disk = git { $name } failed: check the disk and try again.
git-took-over-check = git { $name } took over { $text }: check the network.
said = ({ $said })
git-gave-no-reason = git gave no reason
no-longer-branch-restore = { $url } no longer has the branch { $name }: restore it, or cancel the task.
no-branch-restore-name = { $url } has no branch { $name }: restore it, or name another with `hq surface set NAME --branch`.
no-longer-commit-restore = { $url } no longer has commit { $name }: restore it there, or start the work again from the present base.
no-commit-any-branch = { $url } has no commit on any branch: make a first commit there.
names-objects-sha-256 = { $url } names its objects by SHA-256: HQ needs a SHA-1 repository.
no-git-address-give = { $url } is no git address: give a path or a git URL.
there-no-folder-give = There is no folder { $path }: give a repository's path or URL.
unsaved-changes-way-commit = Unsaved changes in { $path } are in the way ({ $names }): commit, stash or move them, then merge again.
files-cannot-updated-clear = The files in { $path } cannot be updated ({ $said }): clear that, then merge again.
under-way-finish-abort = A { $name } is under way in { $path }: finish or abort it, then merge again.
another-git-at-work = Another git is at work in { $path }, or has left { $text } behind: let it finish or remove that file, then merge again.
hq-still-updating-files = HQ is still updating the files in { $path }: try again.
hq-cannot-yet-put = HQ cannot yet put back the files that it began to update in { $path }. { $reason }
cannot-write-correct = Cannot write { $path } ({ $said }): correct that.
your-commits-signed-git = Your commits are signed, and git could not sign this one ({ $said }): unlock the key in your agent, then try again.
base-also-changed-resolve = The base has also changed { $names }: resolve the conflict first.
base-no-longer-change = The base no longer has that change, so there is nothing to undo.
work-changes-nothing-so = The work changes nothing, so there is nothing to merge.
moved-times-while-hq = { $name } moved { $count } times while HQ was checking.
later-changes-build-undo = Later changes to { $names } build on it: undo those first, or ask for it to be taken out as a new task.
would-put-secret-back = It would put a secret back into { $path }: ask for a new task.
conflict-markers-remain-resolve = Conflict markers remain in { $names }: resolve them.
hq-keeps-no-git = HQ keeps no Git LFS files: publish the project to a forge first.
git-lfs-file-work = A Git LFS file of the work is damaged: add that file again.
scan-secrets-failed-try = The scan for secrets failed ({ $said }): try again.
did-not-land-before = { $task } did not land before it
change-ci-waits-owner = a change to CI waits for the owner
person-pushed-branch = a person has pushed to its branch
pull-request-no-longer = its pull request is no longer open
would-overwrite-person-commits = it would overwrite a person's commits

## Forges

refused-http-settle-there = { $url } refused (HTTP { $count }: { $said }): settle that there.
failed-http-try-again = { $url } failed (HTTP { $count }: { $said }): try again later.
asks-hq-slow-down = { $url } asks HQ to slow down: try again later.
does-not-accept-token = { $url } does not accept the token: make a new one, and give it to `hq surface add` or `hq surface token`.
no-answer-from-check = No answer from { $url } ({ $said }): check the network.
repository-moved-add-new = The repository has moved on { $url }: add it by its new address.
token-holds-space-letter = The token holds a space or a letter that no token has: copy it again.
hq-no-token-send = HQ has no token for { $url }: send /secret { $name } in the chat, or set that variable.
archived-restore-there-first = { $name } is archived: restore it there first.
token-account-cannot-write = The token's account cannot write to { $name }: give it write access.
token-does-not-give = The token does not give HQ what it needs of { $name } ({ $said }). Check the address. { $reason }
token-cannot-read-pull = The token cannot read a pull request's comments. { $reason }
make-classic-token-repo = Make a classic token with `repo` and `workflow` at { $url }
make-token-can-write = Make a token that can write `repository` and read `issue` at { $url }
allows-no-way-merge = { $name } allows no way to merge: turn one on.
its-pull-request-was-closed = Its pull request was closed.
branch-changed-so-button = Its branch has changed, so the button no longer names what is there.
branch-now-holds-unrelated = Its branch now holds an unrelated history: close the pull request.
branch-behind-base = The branch is behind its base.
forge-does-not-show = The forge does not show the merge yet: HQ will read it back.

## Surfaces and the sandbox

setup-fails-base-see = The setup of { $name } fails on its base ({ $reason }): see `hq surface check { $name }`.
exit-count = exit { $count }
exit-count-text = exit { $count }, { $text }
been-removed = { $name } has been removed.
at-already = { $name } is at { $url } already.
just-been-published-try = { $name } has just been published: try again.
work-just-landed-publish = Work has just landed in { $name }: publish it again.
not-empty-make-repository = { $url } is not empty: make a repository with no README or licence.
history-holds-what-looks = Its history holds what looks like a secret, in { $path }: take its archive, and publish what you choose of that yourself.
server-does-not-let = Its server does not let HQ in ({ $said }): check HQ's rights there.
cut-short-worker-stopped = It was cut short, as its worker was stopped.
sandbox-could-not-start = The sandbox could not start ({ $said }): run `hq doctor`.
postgres-could-not-prepared = Postgres could not be prepared ({ $said }): run `hq doctor`.
disk-fell-under-mib = The disk fell under { $count } MiB free while a command ran: free some space.
shared-folder-not-this = The shared folder { $path } is not on this host: make it, or unshare it.
neither-this-host-nor = Neither this host nor conda-forge has { $text }: name another version with `--toolchain`.
hq-needs-install-try = HQ needs { $name }: install it and try again.
postgres-failed-check-runs = Postgres failed ({ $said }): check that it runs, and HQ_DATABASE_URL.

## Actions and MCP servers

check-timed-out = its check timed out.
check-gave-exit = its check gave exit { $count }.
ran-past-s = it ran past { $count } s
took-over-s = it took over { $count } s
signal-ended = signal { $count } ended it
could-not-start = { $path } could not start ({ $said }).
path-could-not-start-said = { $path } could not start ({ $said })
mcp-server-failed = The MCP server { $name } failed: { $reason }.
mcp-server-been-removed = The MCP server { $name } has been removed.
asked-sign-which-takes = it asked for a sign-in, which takes `hq mcp login { $name }`
refused-hq-key-http = it refused HQ's key with HTTP { $count }
answered-http = it answered HTTP { $count }
answered-http-so-check = it answered HTTP { $count }, so check that this is its streamable HTTP address
sign-failed = its sign-in failed ({ $said })
connection-failed = the connection failed ({ $said })
reply-unusable = its reply was unusable ({ $said })
last-words = { $reason } (its last words: { $text })

## Voice and backups

hq-transcription-api-answered = HQ_TRANSCRIPTION_API answered { $count } ({ $said }).
hq-transcription-api-cannot = HQ_TRANSCRIPTION_API cannot be reached ({ $said }).
whisper-failed = Whisper ({ $name }) failed: { $said }
whisper-took-over-minutes = Whisper took over { $count } minutes.
backup-failed-mend-first = The backup failed ({ $said }): mend that first.
cannot-write-name-another = Cannot write { $path } ({ $said }): name another place.
hq-backup-command-failed = HQ_BACKUP_COMMAND failed ({ $reason }), so { $path } is only on this host.

## Watches, sending and other jobs

watch-too-many = The result has over { $number } items: make it ask for fewer.
watch-exited = { $name } exited with { $count }: { $text }
watch-no-field = The result has no field { $path }. It has: { $names }.
watch-several-lists = The result has several lists: set items to one of { $names }.
send-repository-moved = The surface has moved to another repository since this was shown.
send-telegram-refused = Telegram refused ({ $said }).
send-telegram-failed = Telegram failed ({ $said })
send-no-bot-token = This worker has no bot's token: give it HQ_TELEGRAM_TOKEN.
send-ascii-login = The login and { $name } must be in ASCII: change them.
job-unwanted = nothing waits for it any more

## Sources, lookups and landings

issues-no-repository = { $url } is no repository on GitHub or Gitea: check the address.
issues-unreadable = HQ cannot read the issues of { $name } ({ $said }): check the address, and for a private repository set { $setting }.
watch-not-reading = { $name } is not a reading tool, so no watch may call it.
lookup-too-large = It gave over { $number } MiB: ask for less.
lookup-too-slow = It took over { $number } s: ask for less.
branch-moved-since = { $name } has moved since the work was checked: combine and check it again.
branch-not-as-left = { $name } at { $url } is not as HQ left it: take in its changes first.
branch-not-given = { $url } did not give the branch { $name }.
base-not-merged-in = The base could not be merged in ({ $said }): try again in a fresh clone.
git-rejects-work = git rejects this work ({ $said }): correct or remove that.
not-a-repository = { $path } is not a git repository that HQ can read ({ $said }): give the folder that holds .git, or run `git init` and commit there.
worker-other-version = This worker is HQ { $own } and the dispatcher is { $name }: install that one.
proxy-wrong = { $name } names no HTTP proxy: write it as http://[USER:PASSWORD@]HOST:PORT.
