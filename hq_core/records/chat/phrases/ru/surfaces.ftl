menu-surface = Добавить репозиторий или начать проект
surface-usage =
    /surface add ИМЯ URL · добавить репозиторий
    /surface new ИМЯ · начать проект, который храню я
    /surface check ИМЯ · запустить установку и проверки
    /surface fix ИМЯ · поручить программисту наладить установку и проверки
    /surface archive ИМЯ · получить файлы и историю
    /surface publish ИМЯ URL · перенести проект от меня в ваш пустой репозиторий
surface-bad-address = Это не адрес репозитория: нужен адрес вроде https://github.com/you/shop или git@github.com:you/shop.git.
surface-address-is-path = Папку на моей машине можно добавить только там, командой hq surface add, а в чат пришлите URL репозитория.
surface-address-has-secret = В адресе есть пароль или токен, и теперь он остался в чате: отзовите его и пришлите адрес без него.
surface-bad-name = Имя «{ $name }» не подойдёт: можно до 60 букв, цифр, точек и дефисов.
surface-name-taken = Репозиторий { $name } уже есть: выберите другое имя.
surface-twin = Этот репозиторий уже добавлен как { $name } и доступен в любой цели.
surface-busy = Я ещё занимаюсь репозиторием { $name }: дождитесь, пока обновится сообщение о нём.
surface-not-kept = У { $name } уже есть свой репозиторий, публиковать нечего.
surface-unreachable = Не получилось открыть { $url } ({ $said }): проверьте адрес и пришлите его ещё раз.
surface-failed = { $name }: не получилось. { SENTENCE($reason) }

surface-add-proposal = Добавить { $url } под именем { $name }? Я скачаю его и запущу установку и проверки в песочнице.
surface-add-yes = Добавить
surface-new-proposal = Начать проект { $name }? Я буду хранить его репозиторий и делать резервные копии.
surface-new-yes = Начать
surface-publish-proposal = Отправить { $name } целиком, с историей, в { $url }? Дальше работа пойдёт туда.
surface-publish-yes = Опубликовать
surface-toolchains = Инструменты: { $toolchains }.
surface-first-task = Первая задача: { $text }

surface-step-waiting = { $name }: жду своей очереди…
surface-step-fetching = { $name }: скачиваю { $what }…
surface-step-toolchains = { $name }: готовлю { $what }…
surface-step-setup = { $name }: идёт установка, { $what }…
surface-step-checks = { $name }: идут проверки, { $what }…
surface-step-publishing = { $name }: отправляю в { $what }…

surface-needs-token =
    Мне нужно право читать { $location } и писать туда. Если адрес верный, пришлите токен. Подойдёт и ключ (deploy key), но с ним не будет пул-реквестов.
    { $reason }
surface-needs-key =
    Не могу читать { $location } и писать туда { $reason }. Если адрес верный, добавьте этот ключ в настройках репозитория (Deploy keys) с правом записи:

    { $public }
surface-access-token = Прислать токен
surface-access-key = Использовать ключ
surface-access-again = Ключ добавлен
surface-access-cancel = Отмена

surface-added = Репозиторий { $name } добавлен.
surface-published = Теперь { $name } находится в { $location }.
surface-by-pull-request = Работа попадает в { $branch } через пул-реквест.
surface-by-push = Когда вы нажимаете «Слить», работа попадает прямо в { $branch }.
surface-checked = Сборка { $name } проверена.
surface-started = Проект { $name } начат. Он хранится у меня и входит в резервные копии. Получить его: /surface archive { $name }.
surface-was-empty = Он был пуст, поэтому в нём появился первый коммит.
surface-substitute = Проект просит { $asked }, но такой версии не найти, поэтому будет { $used }.
surface-unread = Файл { $path } пропущен, его не прочитать: { $fault }
surface-left-out = Не включено, потому что сейчас падает: { $command }
surface-no-checks = У { $name } нет проверок, и об этом будет сказано перед каждым слиянием. Чтобы программист их подобрал: /surface fix { $name }.
surface-fix-hint = Чтобы программист разобрался: /surface fix { $name }.
surface-archived = Вот файлы { $name }. Вместе с историей: git clone { $name }.bundle
surface-too-large = { $name } больше { $most } МиБ, Telegram столько не примет: выполните на моей машине hq surface clone { $name }.

version-changed = В { $name } файл { $file } теперь требует { $asked }.
version-lacking = В { $name } файл { $file } теперь требует { $asked }, а скачать эту версию я не могу. Работа продолжается на прежней.

recipe-proposal = Изменить сборку { $name }?
recipe-yes = Изменить
recipe-first = Теперь { $name } можно собирать и проверять.
recipe-tried = Вот что вышло на свежей копии:
recipe-passes = Проходит: { $command }
recipe-fails = Падает с кодом { $code }: { $command }
recipe-adds = { $part ->
        [setup] Новая установка:
        [check] Новая проверка:
        [toolchain] Новый инструмент:
        [service] Новый сервис:
        [variable] Переменная:
       *[host] Разрешить сайт:
    }
recipe-drops = { $part ->
        [setup] Прежняя установка:
        [check] УБРАТЬ ПРОВЕРКУ:
        [toolchain] Убрать инструмент:
        [service] Убрать сервис:
        [variable] Прежнее значение:
       *[host] Запретить сайт:
    }
recipe-unchanged = Сборка { $name } остаётся прежней.
recipe-repair-title = Наладить установку и проверки { $name }
recipe-repair-started = { $task }: программист налаживает установку и проверки { $name }. Без вашего согласия ничего не изменится.
recipe-repair-under-way = Сборкой { $name } уже занимается { $task }.

zone-question = И по времени какого города вы живёте? Пришлите название, например Москва.
zone-proposal = Поставить часовой пояс { $zone }? Сейчас там { $time }.
