memory-how =
    /memory add TEXT · for this goal's producer
    /memory share TEXT · for all goals and roles
    /memory surface NAME TEXT · for the roles that work there
    /memory edit NUMBER TEXT
    /memory forget NUMBER
memory-shared = All goals and roles know:
memory-on-surface = Roles on { $surface } know:
memory-noted-for-roles = Remembered for the roles too, as note { $number } in /memory: { $text }

menu-doc = Documents that roles are handed
document-heading = { $count ->
        [0] No documents yet. Keep a price list or sample letters here, and roles will have them.
       *[other] Documents that roles are handed:
    }
document-how =
    /doc NAME · sends it
    /doc keep NAME TEXT
    /doc keep NAME · as a reply to a file or a message
    /doc forget NAME
document-kept = Kept as { $name }. Roles have it from their next task.
document-forgotten = { $name } is forgotten.
document-unknown = There is no document “{ $name }”. There are: { $names }
document-bad-name = “{ $name }” cannot name a document: use one word of up to 40 letters, digits and dashes.
document-size = A document cannot be empty, or over { $most } MB.
document-too-many = I keep at most { $most } documents: forget one first.
document-which = Add the name of the file. { $task } has: { $files }
document-not-fetched = I do not have { $file }: wait a moment, or send it again.
document-proposal = Keep this as the document { $name }, for all goals and roles? { $about }
document-replace-proposal = Replace the document { $name } with this? { $about }
document-source = { $file } from { $task }, { $size } KB
document-yes = Keep it

outlook-plan = Draw up a plan for the goal
outlook-empty = The board is empty: think about what comes next
outlook-week = Weekly review: what is missing
task-proposal = A task for { $goal }: { $text }
task-proposal-yes = Take it on
plan-proposal = A plan for { $goal }. Reply to it to change something.
plan-proposal-yes = Start
plan-tasks = First tasks:
plan-path = The user's path, which I will keep trying:
plan-sources = Files to watch:
plan-step-role = { $step }: { $role } tries it
plan-step-command = { $step }: tried daily with
