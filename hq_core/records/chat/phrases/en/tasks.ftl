button-void = This button is out of date, so nothing was done.
button-taken = Done.
task-unknown = There is no task { $name }: take an id from the board.
question = { $task }: { $question }
let-it-decide = Let it decide
cancel-task = Cancel the task
cancelled = { $task } is cancelled: { $title }. { $reason }
folded = Added to { $into }.
stuck = { $task } is stuck ({ $title }): { $reason }
retry = Retry
delivered = { $task } is done: { $title }
last-round = { $task } ({ $title }) is still not right: { $what } One more round?
one-more-round = One more round
waiver = { $task }: { $checks } fails, { $base ->
        [fails] and fails without this change too
       *[passes] though it passes without this change
    }. Waive it? { $why }
waive = Waive it
keep-check = Keep the check

merge = Merge
merge-line = { $task } { $title } · { $surface } · { $files ->
        [one] 1 file
       *[other] { $files } files
    }, +{ $added } −{ $removed } · { $checks }
checks-passed = { $count ->
        [0] no checks were run
        [one] 1 check passed
       *[other] { $count } checks passed
    }
checks-second-try = passed only on a second try: { $checks }
checks-waived = failing check waived: { $checks }
merging = Merging…
merged = Merged: { $task } { $title } · { $surface }
merge-held-up = { $task } is not merged. { SENTENCE($reason) } The button still works.

waits-taken = in your hands
waits-phase = { $who }: { $what }, checkpoint by { $until }
waits-start = { $who } is starting
waits-operation = { $what ->
        [merge] merge
        [undo] undo
        [publish] push
        [call] tool call
       *[action] action
    } under way
waits-merge = waits for your tap
waits-answer = waits for your answer
waits-stopped = stopped by you
waits-tasks = waits for { $what }
waits-retry = next try at { $until }
waits-time = waits until { $until }
waits-checks = HQ is running the checks
waits-forge = waits for the pull request's checks and reviews
waits-paused = paused
waits-worker = waits for a free { $who }
waits-producer = waits for the producer
