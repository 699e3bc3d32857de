button-void = Эта кнопка устарела, ничего не сделано.
button-taken = Готово.
task-unknown = Задачи { $name } нет: возьмите номер с доски.
question = { $task }: { $question }
let-it-decide = Пусть решит сам
cancel-task = Отменить задачу
cancelled = { $task } отменена: { $title }. { $reason }
folded = Добавлено к { $into }.
stuck = { $task } застряла ({ $title }): { $reason }
retry = Повторить
delivered = { $task } готова: { $title }
last-round = { $task } ({ $title }) всё ещё не готова: { $what } Дать ещё попытку?
one-more-round = Ещё попытка
waiver = { $task }: проверка { $checks } падает, { $base ->
        [fails] как и без этого изменения
       *[passes] хотя без этого изменения проходит
    }. Пропустить её? { $why }
waive = Пропустить
keep-check = Не пропускать

merge = Слить
merge-line = { $task } { $title } · { $surface } · { $files } { $files ->
        [one] файл
        [few] файла
       *[many] файлов
    }, +{ $added } −{ $removed } · { $checks }
checks-passed = { $count ->
        [0] проверок не было
        [one] { $count } проверка пройдена
        [few] { $count } проверки пройдены
       *[many] { $count } проверок пройдено
    }
checks-second-try = только со второй попытки: { $checks }
checks-waived = пропущена упавшая проверка: { $checks }
merging = Сливаю…
merged = Слито: { $task } { $title } · { $surface }
merge-held-up = Изменения { $task } не слиты. { SENTENCE($reason) } Кнопка по-прежнему работает.

waits-taken = вы делаете её сами
waits-phase = { $who }: { $what ->
        [work] работает
       *[other] { $what }
    }, отчитается до { $until }
waits-start = { $who } приступает к работе
waits-operation = идёт { $what ->
        [merge] слияние
        [undo] откат
        [publish] отправка ветки
        [call] вызов инструмента
       *[action] действие
    }
waits-merge = ждёт вашего решения
waits-answer = ждёт вашего ответа
waits-stopped = остановлена вами
waits-tasks = ждёт { $what }
waits-retry = следующая попытка: { $until }
waits-time = ждёт до { $until }
waits-checks = HQ запускает проверки
waits-forge = ждёт проверок и ревью пул-реквеста
waits-paused = на паузе
waits-worker = ждёт свободного исполнителя ({ $who })
waits-producer = ждёт продюсера
