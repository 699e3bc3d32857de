menu-stop = Остановить задачу, сохранив работу
menu-pause = Поставить всё на паузу
menu-resume = Продолжить после паузы или остановки
menu-steering = Как часто исполнителей прерывали
stop-which = Укажите задачу: /stop T12. Чтобы остановить всё, есть /pause.
stop-closed = { $task } закрыта, останавливать нечего.
not-stopped = { $task } не остановлена, возобновлять нечего.
stopped = { $task } остановлена, работа сохранена. Продолжить: /resume { $task }
paused = Пауза. Уже запущенные команды дойдут до конца, работа сохранится. Продолжить: /resume
resumed = Работа продолжается.
interrupted = После ваших слов работа над { $task } прервана. Исполнитель продолжит уже с поправкой.
steering-days = Укажите число дней от 1 до 3650, например /steering 30.
steering-report =
    Вмешательства за { $days } { $days ->
        [one] день
        [few] дня
       *[many] дней
    }
    Замечаний исполнителям: { $messages }, или { $messages_per_phase } на этап (этапов: { $phases }){ $most_messages_in_a_phase ->
        [0] {""}
       *[other] ; больше всего за один этап: { $most_messages_in_a_phase } ({ $worst_phase })
    }
    С новыми сведениями: { $with_new_fact_percent }%; отклонено: { $refused }; повторов: { $merged }
    Передано поправок: { $packets }; из них уточнено в первую минуту: { $amended_within_a_minute }
    Команд, которые пытался запустить продюсер: { $commands_by_others }
    Этапов, в которые вмешался кто-то ещё: { $phases_with_several_controllers }
    Время работы: { $working_minutes } мин; без прерываний: медиана { $median_uninterrupted_minutes } мин, максимум { $longest_uninterrupted_minutes } мин
