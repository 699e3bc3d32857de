action-offer = { $task }: выполнить { $action }? ({ $operation })
action-commit = Для { $surface }, коммит { $commit }
action-behind = В этом коммите нет более поздних изменений: { $tasks }
action-files = С файлами выше: { $files }
action-changes = Что изменится: { $text }
action-way-back = Как вернуть: { $text }
action-verified = Проверил { $who }: { $text }
action-earlier = То же самое уже запускалось как { $operation } { $stage ->
        [done] и прошло успешно
        [failed] и завершилось ошибкой, возможно на полпути
       *[unknown] с неизвестным исходом
    }. Это будет повторный запуск.
action-conflict = Конфликт: { $operation } и { $others } противоречат друг другу. Пока вы не выберете, ничего не выполнится.
action-run = Выполнить
action-run-only-this = Выполнить только это
action-drop = Не выполнять
action-running = Выполняется…
action-busy = Там же сейчас выполняется { $operation }. Нажмите снова, когда увидите результат.
action-stopped = Остановлено до запуска: возник конфликт, см. ниже.
action-dropped = Не выполнено по вашему решению.
action-passed-over = Не выполнено: вы выбрали { $operation }.
action-outdated = Не выполнено: запрос или работа с тех пор изменились.
action-base-moved = Не выполнено: основная ветка ушла вперёд, есть новое предложение.
action-task-stopped = Не выполнено: вы остановили { $task }.
action-resume-first = { $task } остановлена. Отправьте /resume { $task } и нажмите снова.
action-removed = Не выполнено: вы удалили это действие.
action-after-landing = Действие получит основную ветку в состоянии после { $task } ({ $title }).
action-no-way-back = не указано
action-done = { $action }: выполнено ({ $operation }).
action-failed = { $action }: ошибка, { $reason } ({ $operation }). Часть изменений могла вступить в силу.
action-not-run = Действие { $action } не запускалось ({ $operation }): { $reason }
action-unknown = Исход { $action } ({ $operation }) неизвестен: выполнение началось и оборвалось ({ $reason }). HQ сам его не повторит. Проверьте результат и напишите, если нужен повтор.
