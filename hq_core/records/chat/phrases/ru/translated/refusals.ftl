## Messages and tasks

message-empty-say-what = Сообщение пустое: напишите, что нужно сделать.
message-over-characters-send = В сообщении больше { $number } знаков: пришлите его файлом.
search-over-characters-give = В запросе больше { $number } знаков: хватит нескольких слов.
too-large-postgres-shorten = Это слишком длинно для базы данных: сократите.
too-late-under-way = Уже поздно: по { $task } идёт { $kind }.
only-accepted-work-can = Слить можно только принятую работу, а { $task } — { $state }.
not-ready-merge-hq = { $task } пока нельзя слить. Причину покажет /task { $task }
only-task = Сейчас с { $task } этого сделать нельзя: задача { $state }.
action-acts-only-work = Действие выполняется только над готовой работой, а { $task } — { $state }.
only-work-review-can = Решать можно только о работе на приёмке, а { $task } — { $state }.
hq-still-checking-later = HQ ещё проверяет { $task }: решение будет позже.
waits-later-tact-will = { $task } ждёт { $names }: решение будет позже.
cancelled-so-would-wait = { $task } отменена, и { $other } ждала бы её вечно.
cannot-wait-which-waits = { $task } не может ждать { $other }: та сама её ждёт.
already-passing-held = У { $task } уже другой исполнитель: { $who }.
pull-request-merge-cancel = У { $task } открыт пул-реквест: сначала слейте или отмените её.
pull-request-being-closed = Сейчас закрывается пул-реквест: попробуйте чуть позже.
owner-already-this-button = Такая кнопка у вас уже есть: нажмите её.

## Money

cannot-negative-give-dollars = Сумма не может быть отрицательной ({ $sum }): укажите доллары, например 5 или 0.50.
must-dollars-such-5 = Это не похоже на сумму: укажите доллары, например 5 или 0.50.
too-large-most = Сумма { $sum } слишком велика: можно не больше { $most }.
hq-knows-no-model = HQ не знает модели { $name }: исправьте название или задайте её цену командой `hq price set`.

## Secrets

secret-name-capital-letters = Имя секрета состоит из заглавных латинских букв, цифр и _, например SALES_URL.
secret-text-1-characters = Секрет — это текст длиной от 1 до { $number } знаков.
secret-not-set-owner = Секрет { $name } не задан: отправьте /secret { $name }
secret-saved-another-give = Секрет { $name } сохранён с другим { $key }: верните серверу тот ключ или задайте секрет заново.
saved-another-give-this = Данные «{ $text }» сохранены с другим { $name }: верните серверу тот ключ.
cannot-save-new-set = Не удаётся сохранить новый { $name } в { $path } ({ $said }): задайте в этой переменной длинную случайную строку.
set-environment-which-comes = { $name } задан в окружении сервера, а оно главнее: измените значение там.

## Surfaces and sites

there-no-surface-choose = Репозитория { $text } нет. Есть такие: { $names }.
there-no-surface = Репозитория { $text } нет. Список покажет /surfaces
cannot-name-surface-use = { $text } не подходит как имя репозитория: нужны латинские буквы, цифры, точки и дефисы.
there-already-surface-change = Репозиторий { $name } уже есть. Изменить его можно командой `hq surface set`.
repository-already-surface-use = Этот репозиторий уже добавлен как { $name } и доступен в любой цели.
recipe-already-nothing-would = { $name } уже так и настроен: ничего не изменится.
empty-check-would-always = Пустая проверка проходила бы всегда: укажите команду или уберите её.
not-host-write-example = { $text } — не имя сайта: напишите example.com, example.com:8443 или *.example.com, без протокола и пути.
site-one-host-such = Нужен один сайт, например docs.example.com, без *.

## Roles and skills

owner-removed-role-name = Роль { $name } удалена: выберите другую.
hq-itself-calls-so = Роль { $name } нужна самому HQ: её можно изменить, но не удалить.
there-already-role = Роль { $name } уже есть.
no-rule-see-hq = У роли { $name } нет правила { $count }. Список покажет /rules { $name }
open-web-so-may = У роли { $name } есть выход в интернет, поэтому репозитории ей недоступны.
work-surface-which-open = Роль { $name } работает с репозиторием, и через интернет он мог бы утечь: заведите для интернета отдельную роль.
role-open-web-could = Через роль с выходом в интернет могут утечь ваши данные. Чтобы всё же разрешить это, задайте ей trusted_with_private_data.
there-no-skill = Навыка { $text } нет. Список покажет команда `hq skill list`.
there-no-lookup-see = Запроса данных { $text } нет. Список покажет команда `hq lookup list`.
no-skill-folder-named = В { $url } нет навыка в папке { $text }.
holds-no-skill-md = В { $url } нет файла SKILL.md: нужна папка навыка или папка выше неё.
installed-from-add-replace = { $text } уже установлен из { $url }: сначала удалите его.
take-away-first-hq = Навык { $text } есть у роли { $name } в цели { $goal }: сначала уберите его у неё.

## Lookups, actions and MCP servers

exists-change-hq-remove = { $name } уже есть. Чтобы заменить, сначала выполните `hq { $command } remove { $name }`.
owner-removed-name-action = Действие { $name } удалено.
acts-commit-work-merged = Действию { $name } нужен коммит, а эта работа ничего не добавила в основную ветку.
there-no-mcp-server = MCP-сервера { $text } нет. Список покажет команда `hq mcp list`.
server-no-tool = У сервера { $name } нет инструмента { $text }.
off-until-owner-allows = Инструмент { $name } новый или изменился, и он выключен, пока вы его не разрешите.
server-name-up-40 = Имя сервера — до 40 строчных латинских букв, цифр и дефисов.
no-server-address-write = Это не адрес сервера: напишите его как https://ХОСТ/ПУТЬ.

## Sources

source-name-up-40 = Имя источника — до 40 строчных латинских букв, цифр и дефисов, например alerts.
hq-at-most-sources = Источников может быть не больше { $number }: сначала уберите один.

## Mail and ready-made actions

mail-login-refused = { $server } отклонил вход для { $user } ({ $said }): задайте { $name } заново. Многие сервисы требуют пароль приложения.
mail-cannot-read = HQ не может прочитать почту на { $server } ({ $said }): проверьте сервер.
mail-no-folder = В ящике нет папки { $folder }. Есть такие: { $folders }.
mail-not-secure = Не удалось установить защищённое соединение с { $server } ({ $said }).
mail-turned-down = { $name } не принял письмо ({ $text }).
mail-no-answer = { $name } не ответил ({ $said })
hook-not-called = HQ не смог вызвать адрес ({ $said }).
hook-no-answer = ответ не пришёл ({ $said })
hook-not-https = Нужен один адрес, который начинается с https:// и не содержит пробелов: скопируйте его ещё раз.
channel-not-admin = Telegram отказал ({ $said }): бот должен быть администратором { $name }.
comment-no-right = { $name } отказал ({ $said }): токену нужно право писать в тикеты.

## Refusals after a tap, when a change is made or things have moved on

no-such-command = { $text } уже нет. Есть такие: { $names }.
no-such-command-at-all = { $text } уже нет.
no-role-to-change = Роли { $name } нет.
setting-unchanged = { $name } уже { $value }: ничего не изменится.
goal-exists = Цель { $name } уже есть.
source-of-another-goal = Источник { $name } относится к другой цели: попросите об этом в ней.
source-goal-archived = Источник { $name } относится к цели { $goal }, а она в архиве.
surface-has-no-issues = У { $name } нет тикетов: для них нужен GitHub или Gitea и токен.
path-is-full = Шагов в пути пользователя может быть не больше { $number }: сначала уберите один.
goal-sources-full = У цели может быть не больше { $number } справочных файлов: укажите их папку или уберите один.
move-not-allowed = С { $task } этого сделать нельзя.
setting-is-wrong = Неверное значение { $name } ({ $text }): исправьте его в окружении или в { $path }.

## Skills that are installed from the chat

skill-not-added = Не добавлено: { $reason }
skill-twice = { $path } — второй навык с именем { $name }.
skills-too-many = За раз можно установить не больше { $number } навыков: назовите нужные.
skills-too-large = За раз можно установить не больше { $number } МиБ: назовите нужные навыки.
skill-outside-repository = { $path } ведёт за пределы репозитория: укажите папку внутри него.
skill-no-folder = Нет такой папки: { $path }.
skill-link-out = { $path } — ссылка за пределы папки навыка.
skill-too-large = Навык { $path } слишком большой.
skill-odd-file-name = В { $path } есть файл с недопустимым именем { $text }.
skill-of-plugin = Навык { $name } входит в плагин: удалите его командой `hq plugin remove { $plugin }`.
skill-list-broken = Сначала измените список навыков роли { $name } в цели { $goal }. { $reason }
skill-list-too-long = Список навыков роли { $role } занял бы около { $tokens } токенов, а можно { $most }: дайте ей меньше навыков.
skill-description-too-long = В описании навыка { $name } знаков: { $number }, а можно не больше { $most }.
file-fault-at-line = { $path }, строка { $count }: { $reason }
file-not-utf8 = файл не в кодировке UTF-8.
file-empty-skill = файл пуст.
file-broken-front = ошибка в заголовке файла ({ $text }).
file-endless-front = заголовок файла не закрыт строкой ---.
file-unknown-key = неизвестный ключ { $text }. Возможно, имелся в виду { $name }.
file-bad-skill-name = { $text } не подходит как имя навыка.
file-too-large = { $path } больше { $number } МиБ.
