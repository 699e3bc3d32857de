menu-surface = Add a repository, or start a project
surface-usage =
    /surface add NAME URL · add a repository
    /surface new NAME · start a project that I keep
    /surface check NAME · run its setup and checks
    /surface fix NAME · have a coder work out its setup and checks
    /surface archive NAME · get its files and history
    /surface publish NAME URL · move a project that I keep to your empty repository
surface-bad-address = That is not a repository's address: send one such as https://github.com/you/shop or git@github.com:you/shop.git.
surface-address-is-path = A folder on my machine can be added only there, with hq surface add: from the chat, send a repository's URL.
surface-address-has-secret = That address holds a password or token, which is now in this chat: revoke it, and send the address without it.
surface-bad-name = “{ $name }” cannot name a surface: use up to 60 letters, digits, dots and dashes.
surface-name-taken = There is already a surface { $name }: choose another name.
surface-twin = That repository is already the surface { $name }: use it, in any goal.
surface-busy = I am still busy with { $name }: wait for its message to change.
surface-not-kept = { $name } already has a repository of its own, so there is nothing to publish.
surface-unreachable = I could not reach { $url } ({ $said }): check the address, and send it again.
surface-failed = { $name }: { $reason }

surface-add-proposal = Add { $url } as { $name }? I will fetch it, and run its setup and checks in a sandbox.
surface-add-yes = Add it
surface-new-proposal = Start the project { $name }? I will keep its repository and back it up.
surface-new-yes = Start it
surface-publish-proposal = Push all of { $name }, with its history, to { $url }? Work will go there from then on.
surface-publish-yes = Publish
surface-toolchains = With { $toolchains }.
surface-first-task = Its first task: { $text }

surface-step-waiting = { $name }: waiting for a worker…
surface-step-fetching = { $name }: fetching { $what }…
surface-step-toolchains = { $name }: getting { $what }…
surface-step-setup = { $name }: running its setup, { $what }…
surface-step-checks = { $name }: running its checks, { $what }…
surface-step-publishing = { $name }: pushing to { $what }…

surface-needs-token =
    I need the right to read and push to { $location }. If that address is right, send a token. A deploy key works too, but opens no pull requests.
    { $reason }
surface-needs-key =
    I cannot read and push to { $location } { $reason }. If that address is right, add this deploy key in the repository's settings, with write access:

    { $public }
surface-access-token = Send a token
surface-access-key = Use a deploy key
surface-access-again = I have added it
surface-access-cancel = Cancel

surface-added = Added { $name }.
surface-published = { $name } now lives at { $location }.
surface-by-pull-request = Work goes to { $branch } by pull request.
surface-by-push = Your tap on Merge pushes straight to { $branch }.
surface-checked = I tried the recipe of { $name }.
surface-started = Started { $name }. I keep it, and it is in my backups. For a copy, send /surface archive { $name }.
surface-was-empty = It was empty, so I made its first commit.
surface-substitute = It asks for { $asked }, which I cannot fetch, and gets { $used }.
surface-unread = I passed over { $path }, which cannot be read: { $fault }
surface-left-out = Left out, as it fails today: { $command }
surface-no-checks = { $name } has no checks, and each merge line will say so. To have a coder find some, send /surface fix { $name }.
surface-fix-hint = To have a coder sort it out, send /surface fix { $name }.
surface-archived = Here are the files of { $name }. With its history: git clone { $name }.bundle
surface-too-large = { $name } is over { $most } MiB, which Telegram does not take: on my machine, run hq surface clone { $name }.

version-changed = In { $name }, { $file } now asks for { $asked }.
version-lacking = In { $name }, { $file } now asks for { $asked }, which I cannot fetch. Work goes on with the old version.

recipe-proposal = Change the recipe of { $name }?
recipe-yes = Change it
recipe-first = { $name } can now be built and checked.
recipe-tried = I ran this on a fresh clone:
recipe-passes = Passes: { $command }
recipe-fails = Fails with exit { $code }: { $command }
recipe-adds = { $part ->
        [setup] New setup:
        [check] Adds the check:
        [toolchain] Adds the toolchain:
        [service] Adds the service:
        [variable] Sets:
       *[host] Allows the host:
    }
recipe-drops = { $part ->
        [setup] Old setup:
        [check] DROPS THE CHECK:
        [toolchain] Drops the toolchain:
        [service] Drops the service:
        [variable] No longer sets:
       *[host] No longer allows the host:
    }
recipe-unchanged = The recipe of { $name } stays as it was.
recipe-repair-title = Work out the setup and checks of { $name }
recipe-repair-started = { $task }: a coder is working out the setup and checks of { $name }. Nothing changes without your tap.
recipe-repair-under-way = { $task } is already working out the recipe of { $name }.

zone-question = And which city's time do you keep? Send its name, such as Lisbon.
zone-proposal = Keep the time of { $zone }? It is { $time } there now.
