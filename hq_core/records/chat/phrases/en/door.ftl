menu-board = What is left to do
door-failed = HQ could not handle that ({ $cause }). It is stored, and the log has the details.
door-conflict = HQ cannot hear you: { $cause ->
        [webhook] this bot has a webhook. Remove it with deleteWebhook, or give HQ a bot of its own.
       *[poller] another program is reading this bot's messages. Stop it, or give HQ a bot of its own.
    } What you sent meanwhile may have gone there.
was-away = HQ was away for over a day, and Telegram keeps messages for only one. What you sent between { $start } and { $end } may be lost: please send it again.
not-sent = Telegram would not take { $name }: { $reason }. `hq export` writes it to disk.
long-answer = The whole text is in this file.

menu-cancel = Cancel a task: /cancel T12
menu-surfaces = The repositories that receive work
menu-settings = Language, time zone, quiet hours, digest
menu-help = What you can send
command-unknown = There is no command /{ $name }, so nothing was done. /help lists them.
command-stray-words = Nothing was done: { $usage } has no use for “{ $words }”. Send it alone, or say what you want in plain words.
command-mistyped = There is no command /{ $name }. Did you mean /{ $meant }?
help =
    Write as you would to a colleague. Text, voice, photos, files and forwards all work, and 👀 means that it is filed.
    Reply to a message to say more about its task. Edit your message to change the request.
cancel-which = Say which task: /cancel T12, or send /cancel as a reply to its message.
cancel-closed = { $task } is already closed.
cancel-done = { $task } is cancelled: { $title }
surface-line = { $name }: { $location }, { $branch }, { $checks ->
        [0] no checks
        [one] 1 check
       *[other] { $checks } checks
    }
surface-kept = kept by HQ
welcome = Hello. Tell me what you want done, and I will come back with a result or a question. /help says more.
first-surface =
    For work on code or a site, send me the address of its repository, or start a new project: /surface new NAME
    Letters and research need none, so you can ask for those now.
first-request = { $surface } is ready for work. Now write your first request, such as "add a line on running the tests to the README".

settings =
    Language: { $language }
    Time zone: { $zone }
    Quiet hours: { $quiet }
    Daily digest: { $digest }
settings-how =
    To change one:
    /settings language ru (or en, auto)
    /settings zone Europe/Berlin
    /settings quiet 23:00-08:00 (or off)
    /settings digest 09:00 (or off)
bad-setting = "{ $value }" is not a setting: choose from language, zone, quiet and digest.
bad-language = "{ $value }" is not a language of HQ's: choose from en, ru and auto.
bad-zone = "{ $value }" is not a time zone: use a name such as Europe/Berlin.
bad-time = "{ $value }" is not a time of day: write it as 09:00, or say off.
bad-hours = "{ $value }" is not a span of hours: write it as 23:00-08:00, or say off.

file-failed = { $task } is filed without { $name }: { $reason }.
file-too-big = HQ can fetch no file over 20 MB, so send a smaller one or a link
answer-in-file = see { $name }
transcript = { $task }, transcript. Reply to this to correct it.
voice-failed = { $task } is filed with its audio, but has no transcript: { $reason }. You can reply to this with the text.
voice-silent = no speech was heard
voice-off = transcription is off. To turn it on, install HQ with its `voice` extra, or set HQ_TRANSCRIPTION_API

details = Details
ask-for-changes = Ask for changes
what-to-change = What should change in { $task }?
details-asked = Asked:
details-done = Done:
details-checks = Checks that HQ ran:
details-check = { $command } → exit { $code }
preview-failed = The preview of { $task } failed: { $reason }
preview-empty = its command made no picture.

card-backlog = put off for later
card-done = done
card-cancelled = cancelled
digest = Since the last digest
digest-done = Done: { $count ->
        [one] 1 task
       *[other] { $count } tasks
    }
digest-waiting = { $count ->
        [one] 1 thing waits
       *[other] { $count } things wait
    } for you
digest-under-way = Under way or queued: { $count ->
        [one] 1 task
       *[other] { $count } tasks
    }
digest-more = and { $count } more
digest-cost = Spent: { $usd }
