merge-in-order = { $task } { $title } · lands in this order:
merge-with = one button will land it with { $others }
merge-only-this = Only this part
merge-after = { $task } lands after { $first }: merge that first.
merge-stopped = { $task } is not merged, because { $first } did not land before it.
