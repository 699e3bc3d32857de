### Refusals that a command or a tap in the chat can meet.

## Messages and tasks

message-empty-say-what = The message is empty: say what you want done.
message-over-characters-send = The message is over { $number } characters: send it as a file.
search-over-characters-give = The search is over { $number } characters: give a few words.
too-large-postgres-shorten = That is too large for Postgres ({ $text }): shorten it.
too-late-under-way = It is too late: the { $kind } of { $task } is under way.
only-accepted-work-can = { $task } is in { $state }: only accepted work can be merged.
not-ready-merge-hq = { $task } is not ready to merge: `hq show { $task }` says why.
only-task = { $task } is in { $state }: only a task in { $states } is { $moved }.
action-acts-only-work = { $task } is in { $state }: an action acts only on work that is done.
only-work-review-can = { $task } is in { $state }: only work in review can be judged.
hq-still-checking-later = HQ is still checking { $task }: a later tact will judge it.
waits-later-tact-will = { $task } waits for { $names }: a later tact will judge it.
cancelled-so-would-wait = { $task } was cancelled, so { $other } would wait for ever.
cannot-wait-which-waits = { $task } cannot wait for { $other }, which waits for it.
already-passing-held = { $task } is already passing to, or held by, the { $who }.
pull-request-merge-cancel = { $task } has a pull request: merge or cancel it first.
pull-request-being-closed = A pull request is being closed: try again while `hq up` runs.
owner-already-this-button = The owner already has this button: wait for their tap.

## Money

cannot-negative-give-dollars = { $text } cannot be negative ({ $sum }): give dollars, such as 5 or 0.50.
must-dollars-such-5 = { $text } must be dollars, such as 5 or 0.50, and not { $sum }
too-large-most = { $text } is too large ({ $sum }): the most is { $most }.
hq-knows-no-model = HQ knows no model { $name }: correct the name, or give its price with `hq price set`.

## Secrets

secret-name-capital-letters = A secret's name is capital letters, digits and _, such as SALES_URL.
secret-text-1-characters = A secret is text of 1 to { $number } characters.
secret-not-set-owner = The secret { $name } is not set: the owner sends /secret { $name } in the chat, or runs `hq secret set { $name }`.
secret-saved-another-give = The secret { $name } was saved with another { $key }: give this host that key, or set the secret again.
saved-another-give-this = The { $text } was saved with another { $name }: give this host that key.
cannot-save-new-set = Cannot save a new { $name } in { $path } ({ $said }): set that variable to a long random text.
set-environment-which-comes = { $name } is set in the environment, which comes first: change it there.

## Surfaces and sites

there-no-surface-choose = There is no surface { $text }: choose from { $names }.
there-no-surface = There is no surface { $text }: { $hint }.
cannot-name-surface-use = { $text } cannot name a surface: use letters, digits, dots and dashes.
there-already-surface-change = There is already a surface { $name }: change it with `hq surface set`.
repository-already-surface-use = That repository is already the surface { $name }: use it, in any goal.
recipe-already-nothing-would = That is the recipe of { $name } already: nothing would change.
empty-check-would-always = An empty check would always pass: give a command, or leave it out.
not-host-write-example = { $text } is not a host: write it as example.com, example.com:8443 or *.example.com, with no scheme or path.
site-one-host-such = A site is one host, such as docs.example.com: write it with no *.

## Roles and skills

owner-removed-role-name = The owner has removed the role { $name }: name another.
hq-itself-calls-so = HQ itself calls on the { $name }, so it cannot be removed: edit it.
there-already-role = There is already a role { $name }.
no-rule-see-hq = { $name } has no rule { $count }: see `hq role rules { $name }`.
open-web-so-may = { $name } has the open web, so it may see no surface: leave `surface` out.
work-surface-which-open = { $name } has work on a surface, which the open web could leak: add another role for the web, or set trusted_with_private_data.
role-open-web-could = A role with the open web could leak what a lookup or an MCP server returns: set trusted_with_private_data to allow that.
there-no-skill = There is no skill { $text }: { $hint }
there-no-lookup-see = There is no lookup { $text }: see `hq lookup list`.
no-skill-folder-named = { $url } has no skill in a folder named { $text }.
holds-no-skill-md = { $url } holds no SKILL.md: give a skill's folder, or one above.
installed-from-add-replace = { $text } is installed from { $url }: add --replace to replace it.
take-away-first-hq = { $name } in { $goal } has { $text }: take it away first, with `hq role set { $name } --skills`.

## Lookups, actions and MCP servers

exists-change-hq-remove = { $name } exists: to change it, `hq { $command } remove { $name }` first.
owner-removed-name-action = The owner has removed { $name }: name an action that exists now.
acts-commit-work-merged = { $name } acts on a commit, and that work merged none.
there-no-mcp-server = There is no MCP server { $text }: see `hq mcp list`.
server-no-tool = The server { $name } has no tool { $text }.
off-until-owner-allows = { $name } is { $how }, and is off until the owner allows it.
server-name-up-40 = A server's name is up to 40 small Latin letters, digits and hyphens.
no-server-address-write = That is no server's address: write it as https://HOST/PATH.

## Sources

source-name-up-40 = A source's name is up to 40 small letters, digits and -, such as alerts.
hq-at-most-sources = HQ has at most { $number } sources: remove one first.

## Mail and ready-made actions

mail-login-refused = { $server } refused the login of { $user } ({ $said }): set { $name } again. Many providers want an app password.
mail-cannot-read = HQ cannot read mail at { $server } ({ $said }): check the server.
mail-no-folder = The mailbox has no folder { $folder }: it has { $folders }.
mail-not-secure = HQ has no secure connection to { $server } ({ $said }).
mail-turned-down = { $name } turned it down ({ $text }).
mail-no-answer = { $name } did not answer ({ $said })
hook-not-called = HQ could not make the call ({ $said }).
hook-no-answer = no answer came ({ $said })
hook-not-https = A hook's address is one https:// URL, with no spaces: copy it again.
channel-not-admin = Telegram refused ({ $said }): the bot must be an admin of { $name }.
comment-no-right = { $name } refused ({ $said }): the token must be able to write issues.

## Refusals after a tap, when a change is made or things have moved on

no-such-command = There is no { $kind } { $text }: choose from { $names }.
no-such-command-at-all = There is no { $kind } { $text }: the owner defines one with { $command }.
no-role-to-change = There is no role { $name }. To add it, propose a `role` with lens and brief.
setting-unchanged = { $name } is { $value } already: nothing would change.
goal-exists = { $name } exists: give its purpose, new_name or state.
source-of-another-goal = { $name } belongs to another goal: the owner asks for this there.
source-goal-archived = { $name } belongs to { $goal }, which is archived.
surface-has-no-issues = { $name } is not on GitHub or Gitea with a token, so it has no issues.
path-is-full = A path has at most { $number } steps: remove one first.
goal-sources-full = A goal lists at most { $number } sources: list their folder, or remove one.
move-not-allowed = { $task } cannot be { $moved } by the { $who }.
setting-is-wrong = { $name } is wrong ({ $text }): correct it in the environment or in { $path }.

## Skills that are installed from the chat

skill-not-added = Not added: { $reason }
skill-twice = { $path } is a second { $name }.
skills-too-many = That is over { $number } skills at once: choose some with --only.
skills-too-large = That is over { $number } MiB at once: choose some with --only.
skill-outside-repository = { $path } leaves the repository: give a folder inside it.
skill-no-folder = There is no folder { $path }: give a folder or a git URL.
skill-link-out = { $path } is a link that leaves the skill's folder: put a copy of its target there, or remove it.
skill-too-large = { $path } holds over { $text }: leave out what the skill does not need.
skill-odd-file-name = { $path } holds a file named { $text }: rename it.
skill-of-plugin = { $name } belongs to a plugin: use `hq plugin remove { $plugin }`.
skill-list-broken = That would break the skill list of { $name } in { $goal }, so first change that with `hq role set`. { $reason }
skill-list-too-long = { $count } skills would take about { $tokens } tokens in { $role }'s list, and it has { $most }, which is 1% of its context. { $advice }
skill-description-too-long = The description of { $name } has { $number } characters, and an entry in { $role }'s list may have { $most }: { $advice }
file-fault-at-line = { $path }, line { $count }: { $reason }
file-not-utf8 = this is not UTF-8. Save it as UTF-8.
file-empty-skill = The file is empty: write the skill, or remove it.
file-broken-front = the front matter is broken ({ $text }). Write each setting as `key: value`.
file-endless-front = the front matter does not end within { $number } characters. Close it with a line of ---.
file-unknown-key = A skill has no key { $text }: did you mean { $name }?
file-bad-skill-name = { $text } cannot name a skill: use up to 64 letters, digits and hyphens.
file-too-large = { $path } is over { $number } MiB: shorten it.
