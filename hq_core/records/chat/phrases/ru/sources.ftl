source-unknown = Источника { $name } нет. Список покажет /sources или `hq source list`.
source-exists = Источник { $name } уже есть. Выберите другое имя или сначала удалите его.
source-script = События приходят из `hq send --from { $name }`.
source-storm = Из { $name } приходит больше событий, чем разрешено ({ $rate } в час). Собираю их в { $task }, чтобы разобрать разом.
source-storm-title = { $count ->
    [one] { $count } событие
    [few] { $count } события
   *[other] { $count } событий
} из { $name }
source-failing = Не удаётся прочитать { $name }: { $reason }
    Буду пробовать дальше и сообщу, когда получится.
source-works-again = { $name } снова работает.
