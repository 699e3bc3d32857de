merge-in-order = { $task } { $title } · порядок слияния:
merge-with = сольётся одной кнопкой вместе с { $others }
merge-only-this = Только эту часть
merge-after = { $task } сливается после { $first }: сначала слейте её.
merge-stopped = { $task } не слита, потому что перед ней не слилась { $first }.
