menu-stop = Остановить задачу, сохранив работу
menu-pause = Поставить всё на паузу
menu-resume = Продолжить после паузы или остановки
menu-steering = Как часто исполнителей прерывали
stop-which = Укажите задачу: /stop T12. Чтобы остановить всё, есть /pause.
stop-closed = { $task } закрыта, останавливать нечего.
not-stopped = { $task } не остановлена, возобновлять нечего.
stopped = { $task } остановлена, работа сохранена. Продолжить: /resume { $task }
paused = Пауза. Запущенные команды доработают, работа сохранена. Продолжить: /resume
resumed = Работа продолжается.
interrupted = После ваших слов работа над { $task } прервана. Исполнитель продолжит уже с поправкой.
steering-days = Укажите число дней от 1 до 3650, например /steering 30.
steering-report =
    Вмешательства за { $days } { $days ->
        [one] день
        [few] дня
       *[many] дней
    }
    Сообщений: { $messages }, или { $messages_per_phase } на фазу (фаз: { $phases }){ $most_messages_in_a_phase ->
        [0] {""}
       *[other] ; больше всего за одну фазу: { $most_messages_in_a_phase } ({ $worst_phase })
    }
    С новым фактом: { $with_new_fact_percent }%; отклонено: { $refused }; повторов: { $merged }
    Пакетов: { $packets }; исправлено в первую минуту: { $amended_within_a_minute }
    Команд, которые пытался запустить продюсер: { $commands_by_others }
    Фаз, в которые вмешался другой управляющий: { $phases_with_several_controllers }
    Время работы: { $working_minutes } мин; без прерываний: медиана { $median_uninterrupted_minutes } мин, максимум { $longest_uninterrupted_minutes }
