menu-goal = List, switch and create goals
menu-move = Move a task to another goal
menu-memory = What the producer remembers
menu-routines = Work that comes on a schedule
menu-away = Start nothing new until a date

goal-line = { $name }: { $tasks } under way{ $state ->
        [paused] , paused
        [archived] , archived
       *[active] {""}
    }
goal-how =
    /goal NAME turns to a goal, and #NAME sends it one message.
    /goal new NAME what it is for
    /goal purpose NAME what it is for
    /goal rename NAME NEW
    /goal pause NAME, and likewise resume and archive
    /goal here NAME gives it the topic that you are in.
goal-current = Your messages now go to { $name }.
goal-created = { $name } is created. Tag a message #{ $name }, or turn to it with /goal { $name }.
goal-after-rename = It is now called { $name }.
goal-after-purpose = The purpose of { $name } is changed.
goal-after-pause = { $name } is paused, and its work is kept. /goal resume { $name } goes on.
goal-after-resume = { $name } goes on.
goal-after-archive = { $name } is archived. /goal resume { $name } brings it back.
goal-after-here = This topic now belongs to { $name }.
goal-after-no-topic = This is not a topic, so { $name } now speaks in the main chat.
goal-unknown = There is no goal { $name }: choose from { $names }.
goal-is-archived = { $name } is archived: the owner must resume it first.
goal-bad-name = { $name } cannot name a goal: start with a letter, and use up to 40 letters, digits and dashes.
goal-taken = There is already a goal { $name }: choose another name.
goal-too-many = There are { $most } goals, which is the most: archive one first.
goal-long-purpose = A purpose has at most { $most } characters: shorten it.
goal-last = { $name } is the only goal, and messages need one: create another first.

task-moved = { $task } is now in { $goal }.
move-how = Name the task and the goal: /move T12 shop
move-same = { $task } is already in { $goal }.
move-part = { $task } is a part of { $whole }: move the whole.
move-working = { $task } is being worked on: stop it, then move it.
move-request = { $task } is in a request between goals: wait for the reply, or cancel it.
move-tied = One of { $task } and { $other } waits for the other, so they must stay in one goal.

deferred = { $task } is put in the backlog: { $title }. { $why }
deferred-until = { $task } is put off until { $until }: { $title }. { $why }
date-unclear = { $text } is not a date that I can read: write it as { $example }.
date-out-of-range = { $text } must be in the next five years, and it is now { $now }.

memory-heading = { $count ->
        [0] The producer of { $goal } remembers nothing yet.
       *[other] The producer of { $goal } remembers:
    }
memory-noted = Remembered as note { $number } in /memory: { $text }
memory-forgot = Forgot note { $number }: { $text }
memory-length = A note is one line of 1 to { $most } characters.
memory-full = The memory holds { $notes } notes and { $characters } characters, and is full: shorten or forget a note first.
memory-unknown = This goal has no note { $number }.

proposal-yes = Do it
proposal-no = No
pause-proposal = Pause { $goal }? { $why }
pause-proposal-yes = Pause
routine-proposal = Start a routine in { $goal }? “{ $text }”, { $words } ({ $zone }). The first time is { $first }, and the next { $second }. Each time costs money.
routine-start = Start it
routine-line = { $id } · { $goal } · { $when } · next { $next }: { $text }
routine-stopped = { $name } is stopped: { $text }
routine-unknown = There is no routine { $name }.
routine-exists = That routine already runs, as { $name }.
routine-too-many = { $goal } has { $most } routines, which is the most: stop one first.
routines-none = There are no routines.
routines-how = To start one, ask in words: “every Monday at nine, the sales report”. To end one: /routines stop R1

away-how = You are not away. If you are leaving, say when you are back: /away monday, /away 15 March or /away 2 weeks
away-until = Until { $until } HQ starts nothing by itself, and events from your sources wait. What you ask for goes on. /away off ends this early.
away-proposal = Mark you as away until { $until }? Until then HQ starts nothing by itself, and events from your sources wait. What you ask for goes on.
away-summary = Welcome back. Since { $since }: { $done } done, { $spent } spent.
away-waiting = Waiting for you: { $waiting } (see /board).
away-restarted =
    Starting again: { $held } held { $held ->
        [one] task
       *[other] tasks
    } and { $routines } missed { $routines ->
        [one] routine
       *[other] routines
    }.
