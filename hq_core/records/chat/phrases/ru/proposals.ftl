proposal-why = Зачем: { $why }
proposal-outdated = С тех пор кое-что изменилось, поэтому спрашиваю заново.
proposal-failed = Не получилось. { SENTENCE($reason) }
proposal-change-secret = Если дело в секрете, сначала отправьте /secret { $name }.
proposal-for-roles = { $count ->
        [0] Пока ни одна роль этого не получит.
       *[other] Для кого: { $roles }
    }

menu-budget = Посмотреть и изменить бюджеты
budget-how =
    /budget месяц 50
    /budget день 10 · для этой цели, или допишите #цель
    /budget задача 5 · на каждую задачу
    /budget T12 8 · на одну задачу
    /budget программист 5 · на один запуск роли
budget-bad-amount = Укажите сумму в долларах, от 0 до { $most }: /budget месяц 50
budget-line-month = В этом месяце: { $spent } из { $usd }
budget-line-day = Сегодня: { $spent } из { $usd }
budget-line-each-task = На задачу: до { $usd }
budget-line-goal = Цель { $of }
budget-line-other-day = Сегодня, { $of }: { $spent } из { $usd }
budget-line-task = { $of }: { $spent } из { $usd }
budget-line-runs = На один запуск: { $roles }
budget-set = { $scope ->
        [month] Бюджет на месяц теперь { $usd }.
        [day] Бюджет на день теперь { $usd }.
        [each] На каждую задачу теперь до { $usd }.
        [run] На один запуск роли «{ ROLE($of) }» теперь до { $usd }.
       *[task] Бюджет задачи { $of } теперь { $usd }.
    }
budget-other-proposal = Изменить { $scope ->
        [month] общий бюджет на месяц
        [each] бюджет каждой задачи в цели { $of }
       *[task] бюджет задачи { $of }
    } с { $now } на { $usd }?

goal-new-proposal = Завести цель { $name } со своим продюсером, доской и дневным бюджетом?
goal-change-proposal = Изменить цель { $name }?
goal-proposed-purpose = Чего добиваемся: { $value }
goal-proposed-name = Новое имя: { $value }
goal-proposed-state = { $value ->
        [paused] Она встанет на паузу.
        [archived] Она уйдёт в архив. Ничего не удалится.
       *[active] Работа в ней продолжится.
    }

role-new-proposal = Добавить роль «{ ROLE($role) }» в цель { $goal }?
role-change-proposal = Изменить роль «{ ROLE($role) }» в цели { $goal }?
role-unchanged = Роль «{ ROLE($role) }» уже так настроена: менять нечего.
role-saved = Роль «{ ROLE($role) }» готова. Настройки действуют со следующего запуска.
role-setting-on = да
role-setting-off = нет
role-setting = { $setting ->
        [lens] Для чего она
        [body] Инструкция
        [model] Модель
        [stronger_model] Модель после двух возвратов
        [fallback_model] Запасная модель
        [effort] Глубина размышлений
        [tools] Инструменты
        [read_only] Только читает
        [hosts] Сайты, которые ей можно открывать и куда можно отправлять данные
        [open_web] Может открывать любые сайты
        [trusted_with_private_data] Видит ваш код и данные и при этом выходит в интернет, куда они могут утечь
        [lookups] Доступ к данным
        [mcp] MCP-серверы
        [skills] Навыки
        [usd] Бюджет одного запуска
       *[other] { $setting }
    }

setting-proposal = Изменить { $name ->
        [language] язык
        [quiet] тихие часы
        [digest] время сводки
       *[zone] часовой пояс
    }: { $old } → { $new }?
setting-value = { $value ->
        [off] выключено
        [auto] как в Telegram
        [en] английский
        [ru] русский
       *[other] { $value }
    }

skill-proposal = Установить или обновить навыки из { $url }? Это инструкции и скрипты, по которым роли работают в своей песочнице.
skill-only = Только:
skill-new-proposal = Сохранить навык { $name }? { $description }
skill-rewrite-proposal = Переписать навык { $name }? { $description }
skill-yes = Установить
skill-added = Установлено: { $names }

connection-yes = Подключить
connection-about = Описание для ролей: { $about }
connection-secret = Для подключения будет отправлен ваш секрет { $name }. Если его у меня ещё нет, я спрошу.
lookup-proposal = Подключить базу Postgres под именем { $name }, только для чтения? Запросы к ней сможет делать аналитик и любая роль с доступом ко всем данным.
lookup-added = База { $name } подключена и отвечает.
mcp-proposal = Подключить MCP-сервер { $name } по адресу { $url }? Инструменты, которые, по его словам, только читают, будут работать без подтверждения, остальные — с вашего.
mcp-added =
    Сервер { $name } подключён.
    Без подтверждения: { $reading }
    С вашего подтверждения: { $action }
mcp-needs-sign-in = Сервер { $name } просит войти в аккаунт, а это делается из терминала. Выполните там, где работает HQ:

removal-proposal = { $what ->
        [role] Убрать роль { $name } из цели { $goal }? Начатые задачи она закончит.
        [skill] Удалить навык { $name }?
        [action] Удалить действие { $name }? Его кнопки перестанут работать.
        [lookup] Отключить доступ к данным { $name }?
        [mcp] Отключить MCP-сервер { $name } и забыть вход в него?
        [routine] Остановить расписание { $name }?
       *[document] Удалить документ { $name }?
    }
removal-yes = Убрать
