merge-all = Merge all
several-ready = { $count } changes are ready: { $tasks }
merge-put-off = { $task } is not merged. { SENTENCE($reason) }
setback = { $cause ->
        [conflict] the base has moved, and the change conflicts with it
        [check] the base has moved, and a check fails on the two together
        [clash] it conflicts with what a person pushed to its branch
       *[secret] it holds what looks like a secret ({ $places }), so it was not pushed
    }
being-reworked = { $task } is not merged: { $why }. It is being reworked.
reworked-after = { $task } is not merged: { $why }. It will be reworked after { $others }.
unchanged = { $task } ended with nothing changed in { $surface }: { $title }
three-landings = { $task } ({ $title }) has failed to land three times. This time { $why }.
try-again = Try again
no-secret = It is no secret

undo = Undo
menu-undo = Take a merge back: /undo T12
undo-which = Say which task: /undo T12, or send /undo as a reply to its message.
nothing-to-undo = { $task } has no merge to undo.
undo-sure = Take { $task } ({ $title }) back out of { $surface }?
undo-asked = Confirm it below.
undo-yes = Yes, undo it
undo-no = Keep it
undoing = Undoing…
undone = Undone: { $task } { $title } · { $surface }
what-next = Reply with what was wrong, then choose.
still-open = The task is still open: /cancel { $task } closes it.
follow-up-cancelled = The further work on { $task } is cancelled. What was merged stays, and /undo { $task } takes it back. { $reason }
redo = Do it again
undo-held-up = { $task } is not undone. { SENTENCE($reason) }
undo-fails = { $task } is not undone: without it, { $checks } fails.
undo-anyway = Undo anyway
undo-waits = The undo of { $task } waits. { SENTENCE($reason) }
call-off = Call it off

changes-ci = { $task } ({ $title }) changes CI, which would run with the forge's secrets: { $paths }
push-it = Push it
pull-closed = The pull request of { $task } was closed, or its branch deleted. The work is kept. { $link }
pull-closed-early = The pull request of { $task } was closed. You will be asked before another is opened. { $link }
open-again = Open a new one
person-pushed = Someone pushed to the branch of { $task }. Their commits are kept, and the work is checked again.
obstacle = { $cause ->
        [remarks] a remark on its pull request is being dealt with
        [failed] CI fails ({ $names })
        [objection] { $names } has asked for changes and not yet approved
        [retargeted] its pull request now points at { $names }
        [draft] its pull request is a draft
        [protected] the base's protection does not allow the merge yet, which usually means that it needs an approval
        [running] CI is still running ({ $names })
       *[early] the forge has yet to take it in
    }
waits-there = { $task } waits: { $why }. { $link }
base-failed = The base's CI fails after { $task }: { $check }. The producer has it.
forge-unreachable = HQ cannot read the pull requests of { $surface }, and keeps trying. { SENTENCE($reason) }
