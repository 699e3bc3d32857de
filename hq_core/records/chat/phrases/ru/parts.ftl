merge-in-order = { $task } { $title } · порядок слияния:
merge-with = сольётся одной кнопкой вместе с { $others }
merge-only-this = Только эту часть
merge-after = { $task } идёт после { $first }: сначала слейте изменения { $first }.
merge-stopped = Изменения { $task } не слиты: сначала должна пройти { $first }, а она не прошла.
