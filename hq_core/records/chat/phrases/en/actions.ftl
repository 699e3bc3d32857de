action-offer = { $task }: run { $action }? ({ $operation })
action-commit = On { $surface } at { $commit }
action-behind = That commit lacks what landed later: { $tasks }
action-files = With the files above: { $files }
action-changes = It changes: { $text }
action-way-back = The way back: { $text }
action-verified = { $who } checked: { $text }
action-earlier = The very same was run before, as { $operation }, { $stage ->
        [done] and succeeded
        [failed] and failed, perhaps halfway
       *[unknown] with an unknown outcome
    }. This would run it again.
action-conflict = Conflict: { $operation } and { $others } would change the same thing in different ways. Nothing runs until you choose.
action-run = Run it
action-run-only-this = Run only this one
action-drop = Do not run it
action-running = Running…
action-busy = { $operation } is under way on the same target. Tap again once you have seen its result.
action-stopped = Stopped before it ran: there is a conflict, see below.
action-dropped = Not run, as you chose.
action-passed-over = Not run: you chose { $operation }.
action-outdated = Not run: the request or the work has changed since this was shown.
action-base-moved = Not run: the base has moved on, and there is a newer offer.
action-task-stopped = Not run: you stopped { $task }.
action-resume-first = { $task } is stopped. Send /resume { $task }, then tap again.
action-removed = Not run: you removed this action.
action-after-landing = It acts on the base as it stands after { $task } ({ $title }).
action-no-way-back = none is stated
action-done = { $action } is done ({ $operation }).
action-failed = { $action } failed with { $reason } ({ $operation }). Part of it may have taken effect.
action-not-run = { $action } was not run ({ $operation }): { $reason }
action-unknown = The outcome of { $action } ({ $operation }) is unknown: it had begun, and then { $reason }. HQ will not run it again by itself. Check what it did, and write to me if you want it repeated.
