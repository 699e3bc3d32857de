review-summary = Что сделано
review-proof = Что доказано
review-attached = Картинки и отчёты
review-pages = Открытые веб-страницы
review-files = Файлы
review-old = прошлая попытка
review-old-checks = Эти проверки шли на { $commit } и ничего не говорят о работе после него.
review-no-checks = У этого проекта нет проверок, поэтому HQ ничего не запускал.
review-unchecked = Проверки ещё не закончились.
review-seconds = { $seconds } с
review-before = До
review-after = После
review-unchanged = Без изменений
review-in-chat = — в чате
review-binary = двоичный
review-added = новый
review-renamed = переименован
review-deleted = удалён
review-check = проверки
review-test = тест
review-generated = сгенерирован
review-mode = { $mode ->
    [100755] Файл исполняемый.
    [100644] Файл больше не исполняемый.
    [120000] Это символическая ссылка.
    [160000] Это подмодуль.
   *[other] Режим файла: { $mode }.
}
review-no-lines = Изменённых строк нет.
review-partial = Файл показан не целиком.
review-see-diff = Остальное — в { $task }.diff, в чате.
review-open = Открыть

act-remark-hint = Нажмите на номер строки, чтобы оставить к ней замечание.
act-remark = Что здесь изменить?
act-drop-remark = Убрать
act-changes-asked = Вы попросили изменить { $task }. Ваши слова у продюсера.
act-changes-sent = Вы попросили изменить { $task }:
act-answer = Ответить
act-own-answer = Свой ответ
act-answered = Ваш ответ по { $task }:
act-empty = Сначала напишите что-нибудь.
act-stop = Остановить
act-resume = Продолжить
act-resumed = Работа над { $task } продолжается.
act-cancel-sure = Да, отменить { $task }
act-failed = HQ не ответил. Набранное не пропало: попробуйте ещё раз.
act-too-long = Для страницы это слишком длинно. Отправьте это в чат.
act-secrets = Секреты
act-secret-name = Имя, например MAIL_PASSWORD
act-secret-value = Значение
act-secret-save = Сохранить
act-secret-wanted = HQ ждёт { $name }
act-secret-new = Добавить или заменить секрет
act-secret-note = Он не проходит через Telegram. HQ шифрует его и не показывает ни моделям, ни на страницах.
act-secret-late = HQ уже не ждёт этот секрет, поэтому ничего не сохранено.
