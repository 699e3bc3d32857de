menu-board = Что осталось сделать
door-failed = HQ не смог это обработать ({ $cause }). Сообщение сохранено, подробности в журнале.
door-conflict = HQ вас не слышит: { $cause ->
        [webhook] у этого бота настроен вебхук. Удалите его методом deleteWebhook или заведите для HQ отдельного бота.
       *[poller] сообщения этого бота читает другая программа. Остановите её или заведите для HQ отдельного бота.
    } Отправленное за это время могло попасть туда.
was-away = HQ не работал больше суток, а Telegram хранит сообщения только сутки. Отправленное с { $start } по { $end } могло пропасть: пришлите его ещё раз.
not-sent = Telegram не принял { $name }: { $reason }. Команда `hq export` сохранит это на диск.
long-answer = Полный текст в этом файле.

menu-cancel = Отменить задачу: /cancel T12
menu-surfaces = Репозитории, с которыми идёт работа
menu-settings = Язык, часовой пояс, тихие часы, сводка
menu-help = Что можно присылать
command-unknown = Команды /{ $name } нет, ничего не сделано. Список команд: /help.
command-stray-words = Ничего не сделано: { $usage } не принимает «{ $words }». Отправьте команду отдельно или напишите обычными словами, что нужно.
command-mistyped = Команды /{ $name } нет. Может быть, /{ $meant }?
help =
    Пишите как коллеге. Подойдут текст, голос, фото, файлы и пересланные сообщения; 👀 значит, что всё записано.
    Ответьте на сообщение, чтобы дополнить его задачу. Исправьте своё сообщение, чтобы изменить запрос.
cancel-which = Укажите задачу: /cancel T12, или отправьте /cancel в ответ на её сообщение.
cancel-closed = { $task } уже закрыта.
cancel-done = { $task } отменена: { $title }
surface-line = { $name }: { $location }, { $branch }, { $checks ->
        [0] без проверок
        [one] { $checks } проверка
        [few] { $checks } проверки
       *[many] { $checks } проверок
    }
surface-kept = хранится в HQ
welcome = Здравствуйте. Напишите, что нужно сделать, и я вернусь с результатом или вопросом. Подробнее: /help.
first-surface =
    Для работы с кодом или сайтом пришлите адрес репозитория или начните новый проект: /surface new ИМЯ
    Для писем и исследований он не нужен, их можно поручать уже сейчас.
first-request = Репозиторий { $surface } готов к работе. Напишите первый запрос, например «добавь в README строку о запуске тестов».

settings =
    Язык: { $language ->
        [ru] русский
        [en] английский
       *[auto] как в Telegram
    }
    Часовой пояс: { $zone }
    Тихие часы: { $quiet ->
        [off] выключены
       *[other] { $quiet }
    }
    Ежедневная сводка: { $digest ->
        [off] выключена
       *[other] в { $digest }
    }
settings-how =
    Чтобы изменить:
    /settings language en (или ru, auto)
    /settings zone Europe/Moscow
    /settings quiet 23:00-08:00 (или off)
    /settings digest 09:00 (или off)
bad-setting = Настройки «{ $value }» нет: выберите language, zone, quiet или digest.
bad-language = Языка «{ $value }» в HQ нет: выберите en, ru или auto.
bad-zone = «{ $value }» — не часовой пояс: нужно название вроде Europe/Moscow.
bad-time = «{ $value }» — не время суток: напишите, например, 09:00 или off.
bad-hours = «{ $value }» — не промежуток времени: напишите, например, 23:00-08:00 или off.

file-failed = { $task } записана без файла { $name }: { $reason }.
file-too-big = HQ не может получить файл больше 20 МБ, пришлите файл поменьше или ссылку
answer-in-file = см. { $name }
transcript = { $task }, расшифровка. Чтобы исправить её, ответьте на это сообщение.
voice-failed = { $task } записана вместе с аудио, но без расшифровки: { $reason }. Можно прислать текст в ответ на это сообщение.
voice-silent = речи не слышно
voice-off = распознавание выключено. Чтобы включить его, установите HQ с дополнением `voice` или задайте HQ_TRANSCRIPTION_API

details = Подробнее
ask-for-changes = Внести правки
what-to-change = Что изменить в { $task }?
details-asked = Запрос:
details-done = Сделано:
details-checks = Проверки, которые запустил HQ:
details-check = { $command } → код { $code }
preview-failed = Предпросмотр { $task } не удался: { $reason }
preview-empty = команда не создала ни одной картинки.

card-backlog = отложена
card-done = готово
card-cancelled = отменена
digest = С прошлой сводки
digest-done = Сделано: { $count ->
        [one] { $count } задача
        [few] { $count } задачи
       *[many] { $count } задач
    }
digest-waiting = { $count ->
        [one] Вас ждёт { $count } вопрос
        [few] Вас ждут { $count } вопроса
       *[many] Вас ждут { $count } вопросов
    }
digest-under-way = В работе и в очереди: { $count ->
        [one] { $count } задача
        [few] { $count } задачи
       *[many] { $count } задач
    }
digest-more = и ещё { $count }
digest-cost = Потрачено: { $usd }
