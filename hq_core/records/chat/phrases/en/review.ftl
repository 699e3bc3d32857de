review-summary = What was done
review-proof = Proof
review-attached = Pictures and reports
review-pages = Web pages opened
review-files = Files
review-old = earlier round
review-old-checks = These ran on { $commit }, and say nothing of the work since.
review-no-checks = This surface has no checks, so HQ ran none.
review-unchecked = The checks have not ended yet.
review-seconds = { $seconds } s
review-before = Before
review-after = After
review-unchanged = Unchanged
review-in-chat = is in the chat
review-binary = binary
review-added = new
review-renamed = renamed
review-deleted = deleted
review-check = checks
review-test = test
review-generated = generated
review-mode = { $mode ->
    [100755] It is executable.
    [100644] It is no longer executable.
    [120000] It is a symbolic link.
    [160000] It is a submodule.
   *[other] Its mode is { $mode }.
}
review-no-lines = It has no changed lines to show.
review-partial = This file is not shown whole.
review-see-diff = The rest is in { $task }.diff, in the chat.
review-open = Open

act-remark-hint = Tap a line's number to remark on it.
act-remark = What should change here?
act-drop-remark = Remove
act-changes-asked = You asked for changes in { $task }. The producer has your words.
act-changes-sent = You asked for changes in { $task }:
act-answer = Answer
act-own-answer = Or type one
act-answered = Your answer on { $task }:
act-empty = Write something first.
act-stop = Stop
act-resume = Resume
act-resumed = { $task } goes on.
act-cancel-sure = Yes, cancel { $task }
act-failed = HQ did not answer. Nothing that you typed is lost: try again.
act-too-long = That is too long for a page. Send it in the chat.
act-secrets = Secrets
act-secret-name = Name, such as MAIL_PASSWORD
act-secret-value = Value
act-secret-save = Save
act-secret-wanted = HQ waits for { $name }
act-secret-new = Add or replace a secret
act-secret-note = It does not pass through Telegram. HQ encrypts it, and shows it to no model and on no page.
act-secret-late = HQ no longer waits for that secret, so nothing was saved.
