menu-goal = Цели: список, выбор, новая
menu-move = Перенести задачу в другую цель
menu-memory = Что помнит продюсер
menu-routines = Работа по расписанию
menu-away = Ничего не начинать до вашего возвращения

goal-line = { $name }: в работе { $tasks }{ $state ->
        [paused] , на паузе
        [archived] , в архиве
       *[active] {""}
    }
goal-how =
    /goal ИМЯ выбирает цель, а #ИМЯ отправляет ей одно сообщение.
    /goal new ИМЯ для чего она
    /goal purpose ИМЯ для чего она
    /goal rename ИМЯ НОВОЕ
    /goal pause ИМЯ, а также resume и archive
    /goal here ИМЯ отдаёт ей тему, в которой вы пишете.
goal-current = Теперь ваши сообщения идут в { $name }.
goal-created = Цель { $name } создана. Пометьте сообщение #{ $name } или выберите её: /goal { $name }.
goal-after-rename = Теперь она называется { $name }.
goal-after-purpose = Назначение цели { $name } изменено.
goal-after-pause = Цель { $name } на паузе, работа сохранена. Продолжить: /goal resume { $name }.
goal-after-resume = Цель { $name } снова в работе.
goal-after-archive = Цель { $name } в архиве. Вернуть: /goal resume { $name }.
goal-after-here = Теперь эта тема принадлежит цели { $name }.
goal-after-no-topic = Это не тема, поэтому { $name } теперь пишет в основной чат.
goal-unknown = Цели { $name } нет. Есть: { $names }.
goal-is-archived = Цель { $name } в архиве: сначала верните её командой /goal resume { $name }
goal-bad-name = { $name } не подходит как имя цели: начните с буквы, всего до 40 букв, цифр и дефисов.
goal-taken = Цель { $name } уже есть: выберите другое имя.
goal-too-many = Целей уже { $most }, больше нельзя: уберите одну в архив.
goal-long-purpose = Назначение может быть не длиннее { $most } знаков: сократите его.
goal-last = { $name } — единственная цель, а сообщениям нужна хотя бы одна: сначала создайте другую.

task-moved = { $task } теперь в цели { $goal }.
move-how = Назовите задачу и цель: /move T12 shop
move-same = { $task } уже в цели { $goal }.
move-part = { $task } — часть { $whole }: перенесите задачу целиком.
move-working = { $task } сейчас в работе: остановите её, потом переносите.
move-request = { $task } участвует в запросе между целями: дождитесь ответа или отмените её.
move-tied = Одна из задач { $task } и { $other } ждёт другую, поэтому они должны быть в одной цели.

deferred = { $task } отложена без срока: { $title }. { $why }
deferred-until = { $task } отложена до { $until }: { $title }. { $why }
date-unclear = Не понимаю дату { $text }: напишите её как { $example }.
date-out-of-range = Дата { $text } должна быть в ближайшие пять лет, а сейчас { $now }.

memory-heading = { $count ->
        [0] Продюсер цели { $goal } пока ничего не помнит.
       *[other] Продюсер цели { $goal } помнит:
    }
memory-noted = Записано в /memory под номером { $number }: { $text }
memory-forgot = Заметка { $number } удалена: { $text }
memory-length = Заметка — одна строка длиной от 1 до { $most } знаков.
memory-full = Память заполнена (до { $notes } заметок и { $characters } знаков): сначала сократите или удалите заметку.
memory-unknown = У этой цели нет заметки { $number }.

proposal-yes = Сделать
proposal-no = Нет
pause-proposal = Поставить цель { $goal } на паузу? { $why }
pause-proposal-yes = На паузу
routine-proposal = Завести расписание в цели { $goal }? «{ $text }», { $words } ({ $zone }). Первый раз — { $first }, следующий — { $second }. Каждый запуск стоит денег.
routine-start = Завести
routine-line = { $id } · { $goal } · { $when } · следующий раз { $next }: { $text }
routine-stopped = Расписание { $name } остановлено: { $text }
routine-unknown = Расписания { $name } нет.
routine-exists = Такое расписание уже есть: { $name }.
routine-too-many = Расписаний у цели { $goal } уже { $most }, больше нельзя: остановите одно.
routines-none = Расписаний нет.
routines-how = Чтобы завести, попросите словами: «каждый понедельник в девять — отчёт о продажах». Остановить: /routines stop R1

away-how = Сейчас вы на месте. Если уезжаете, напишите, когда вернётесь: /away до понедельника, /away 15 марта или /away 2 недели
away-until = До { $until } HQ ничего не начинает сам, а события из источников ждут. То, о чём вы просите, продолжается. Вернуться раньше: /away off
away-proposal = Отметить, что вас не будет до { $until }? До тех пор HQ ничего не начинает сам, а события из источников ждут. То, о чём вы просите, продолжается.
away-summary = С возвращением! Вас не было с { $since }. Сделано задач: { $done }, потрачено { $spent }.
away-waiting = Ждут вас: { $waiting } (см. /board).
away-restarted = Снова в работу идут задачи ({ $held }) и пропущенные запуски по расписанию ({ $routines }).
