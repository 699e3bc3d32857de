menu-stop = Stop a task now and keep its work
menu-pause = Pause all work
menu-resume = Go on after a pause or a stop
menu-steering = How often roles were interrupted
stop-which = Say which task, as /stop T12. To stop everything, use /pause.
stop-closed = { $task } is closed, so there is nothing to stop.
not-stopped = { $task } is not stopped, so there is nothing to resume.
stopped = { $task } is stopped, and its work is kept. /resume { $task } goes on.
paused = Paused. Running commands finish first, and the work is kept. /resume goes on.
resumed = Work goes on.
interrupted = I interrupted the work on { $task } for your words. It goes on with the change.
steering-days = Give a number of days from 1 to 3650, as /steering 30.
steering-report =
    Steering in the last { $days ->
        [one] day
       *[other] { $days } days
    }
    Remarks to working roles: { $messages }, or { $messages_per_phase } a phase (phases: { $phases }){ $most_messages_in_a_phase ->
        [0] {""}
       *[other] ; the worst phase had { $most_messages_in_a_phase } ({ $worst_phase })
    }
    With a new fact: { $with_new_fact_percent }%; refused: { $refused }; repeats merged: { $merged }
    Corrections sent: { $packets }; amended within a minute: { $amended_within_a_minute }
    Commands that the producer tried to run: { $commands_by_others }
    Phases in which someone else stepped in: { $phases_with_several_controllers }
    Working time: { $working_minutes } min; uninterrupted, { $median_uninterrupted_minutes } min at the median and { $longest_uninterrupted_minutes } at most
