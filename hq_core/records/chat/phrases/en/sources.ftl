source-unknown = There is no source { $name }. /sources or `hq source list` shows those that there are.
source-exists = There is already a source { $name }. Choose another name, or remove it first.
source-script = Its events come from `hq send --from { $name }`.
source-storm = { $name } is sending more than { $rate } events an hour. I am gathering them in { $task }, to decide them together.
source-storm-title = { $count ->
    [one] { $count } event
   *[other] { $count } events
} from { $name }
source-failing = I cannot read { $name }: { $reason }
    I will keep trying, and tell you when it works.
source-works-again = { $name } works again.
