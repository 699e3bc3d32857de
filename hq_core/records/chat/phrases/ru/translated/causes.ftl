## Runs

worker-died = рабочий процесс упал
worker-died-times = рабочий процесс падал раз за разом (падений: { $count })
worker-stopped = рабочий процесс был остановлен
hq-restarted = HQ был перезапущен
hq-restored-from-backup = HQ восстановлен из резервной копии
producer-left-undecided = продюсер не принял решения
context-full = у модели закончился контекст
own-budget-spent = бюджет запуска исчерпан
task-budget-spent = бюджет задачи исчерпан
day-budget-spent = дневной бюджет исчерпан
source-budget-spent = бюджет источника исчерпан
month-budget-spent = месячный бюджет исчерпан
ended-turn-without-submitting = исполнитель остановился, не сдав работу
waits-owner-answer = исполнитель ждёт вашего ответа
waits-reply-from = исполнитель ждёт ответа от { $goal }
ran-over-minutes = работа шла дольше { $count } мин
hung-minutes = исполнитель завис на { $count } мин
replies-kept-arriving-cut = ответы модели раз за разом обрывались
replies-kept-arriving-broken = ответы модели раз за разом приходили повреждёнными
kept-calling-same-result = модель раз за разом вызывала { $name } с тем же результатом
owner-stopped = вы остановили задачу
owner-paused-work = вы приостановили работу
task-cancelled = задача отменена
it-was-handed-to = новый исполнитель — { $who }
runs-row-ended-without = исполнители раз за разом не сдавали работу (попыток: { $count })
ci-failed-commits = CI раз за разом не проходит (коммитов: { $count }): { $url }

## Models

model-provider-failing = у провайдера модели сбой
model-provider-refuses-account = провайдер модели отказывает этому аккаунту
model-provider-down-so = провайдер модели недоступен, работу продолжит запасная модель
plan-reached-limit = лимит подписки исчерпан
model-refused-grounds-safety = модель отказалась по соображениям безопасности: { $said }
provider-rejected-request = провайдер отклонил запрос: { $said }
gave-no-reason = причина не названа
nothing-answers-at-address = по его адресу никто не отвечает
reply-unreadable = его ответ не удаётся прочитать ({ $text })
no-known-price = Цена модели { $name } неизвестна.
provider-no-key-set = У провайдера { $name } нет ключа: задайте { $text }.
there-no-provider-set = Провайдера { $name } нет: задайте { $api } и { $key }.
hq-knows-no-address = HQ не знает, по какому адресу { $name } принимает запросы { $api }: задайте { $setting }.
must-web-address-no = В { $name } нужен веб-адрес без пароля: https://ХОСТ/ПУТЬ.
character-no-key-paste = В { $name } есть символ, которого в ключах не бывает: вставьте ключ заново.
wrong-choose-from = В { $name } ошибка. Возможные значения: { $names }.
hq-not-signed-chatgpt = HQ не вошёл в ChatGPT: выполните на сервере `hq login chatgpt`.
chatgpt-sign-ended-run = Вход в ChatGPT истёк: выполните на сервере `hq login chatgpt`.
openai-did-not-renew = OpenAI не продлил вход в ChatGPT (HTTP { $count }): попробуйте позже.
cannot-reach-check-network = Нет связи с { $url } ({ $said }): проверьте сеть.

## Git

could-not-reach-check = Не удалось подключиться к { $url } ({ $said }): проверьте адрес и то, что git на сервере открывает его без пароля.
hq-cannot-push-give = HQ не может отправлять изменения в { $url } ({ $said }): дайте его токену или ключу право записи.
refused-push-settle-there = { $url } не принял изменения в ветку { $name } ({ $said }): это решается на той стороне.
git-failed-correct-try = Команда git { $name } не удалась ({ $said }): исправьте это и попробуйте снова.
git-failed-check-disk = Команда git { $name } не удалась: проверьте диск и попробуйте снова.
git-took-over-check = Команда git { $name } не уложилась во время: проверьте сеть.
said = ({ $said })
git-gave-no-reason = git не назвал причину
no-longer-branch-restore = В { $url } больше нет ветки { $name }: восстановите её или отмените задачу.
no-branch-restore-name = В { $url } нет ветки { $name }: восстановите её или укажите другую командой `hq surface set ИМЯ --branch`.
no-longer-commit-restore = В { $url } больше нет коммита { $name }: восстановите его или начните работу заново с нынешней основной ветки.
no-commit-any-branch = В { $url } нет ни одного коммита: сделайте там первый.
names-objects-sha-256 = Репозиторий { $url } использует SHA-256, а HQ работает только с SHA-1.
no-git-address-give = { $url } — не адрес git: нужен путь или ссылка на репозиторий.
there-no-folder-give = Папки { $path } нет: нужен путь или ссылка на репозиторий.
unsaved-changes-way-commit = Мешают несохранённые изменения в { $path } ({ $names }): закоммитьте, отложите или уберите их и повторите слияние.
files-cannot-updated-clear = Не удаётся обновить файлы в { $path } ({ $said }): исправьте это и повторите слияние.
under-way-finish-abort = В { $path } не закончен git { $name }: завершите или прервите его и повторите слияние.
another-git-at-work = В { $path } работает другой git, или после него остался файл { $text }: дождитесь конца или удалите файл и повторите слияние.
hq-still-updating-files = HQ ещё обновляет файлы в { $path }: попробуйте снова.
hq-cannot-yet-put = HQ пока не может вернуть файлы, которые начал обновлять в { $path }. { $reason }
cannot-write-correct = Не удаётся записать { $path } ({ $said }): исправьте это.
your-commits-signed-git = Ваши коммиты подписываются, а этот git подписать не смог ({ $said }): разблокируйте ключ и попробуйте снова.
base-also-changed-resolve = В основной ветке тоже менялись { $names }: сначала нужно разрешить конфликт.
base-no-longer-change = В основной ветке этого изменения уже нет, откатывать нечего.
work-changes-nothing-so = Работа ничего не меняет, сливать нечего.
moved-times-while-hq = Пока HQ проверял работу, ветка { $name } всё время менялась.
later-changes-build-undo = На этом изменении держатся более поздние правки в { $names }: сначала откатите их или попросите убрать его отдельной задачей.
would-put-secret-back = Откат вернул бы секрет в { $path }: попросите сделать это отдельной задачей.
conflict-markers-remain-resolve = В { $names } остались маркеры конфликта: их нужно разобрать.
hq-keeps-no-git = HQ не хранит файлы Git LFS: сначала опубликуйте проект на хостинге.
git-lfs-file-work = Один из файлов Git LFS повреждён: его нужно добавить заново.
scan-secrets-failed-try = Не удалось проверить работу на секреты ({ $said }): попробуйте снова.
did-not-land-before = { $task } не слита, а должна идти раньше
change-ci-waits-owner = изменение CI ждёт вашего решения
person-pushed-branch = в ветку задачи кто-то добавил коммиты
pull-request-no-longer = пул-реквест уже закрыт
would-overwrite-person-commits = это затёрло бы чужие коммиты

## Forges

refused-http-settle-there = { $url } отказал (HTTP { $count }: { $said }): это решается на той стороне.
failed-http-try-again = На { $url } сбой (HTTP { $count }: { $said }): попробуйте позже.
asks-hq-slow-down = { $url } просит обращаться к нему реже: попробуйте позже.
does-not-accept-token = { $url } не принимает токен: создайте новый и передайте его команде `hq surface add` или `hq surface token`.
no-answer-from-check = { $url } не отвечает ({ $said }): проверьте сеть.
repository-moved-add-new = Репозиторий на { $url } переехал: добавьте его по новому адресу.
token-holds-space-letter = В токене есть пробел или символ, которого в токенах не бывает: скопируйте его заново.
hq-no-token-send = У HQ нет токена для { $url }: отправьте /secret { $name }.
archived-restore-there-first = Репозиторий { $name } в архиве: сначала верните его оттуда.
token-account-cannot-write = У владельца токена нет права записи в { $name }: выдайте его.
token-does-not-give = Токен не даёт HQ нужного доступа к { $name } ({ $said }). Проверьте адрес. { $reason }
token-cannot-read-pull = Токен не позволяет читать комментарии к пул-реквестам. { $reason }
make-classic-token-repo = Создайте классический токен с правами `repo` и `workflow` на странице { $url }
make-token-can-write = Создайте токен с правом записи `repository` и чтения `issue` на странице { $url }
allows-no-way-merge = В { $name } выключены все способы слияния: включите хотя бы один.
its-pull-request-was-closed = Пул-реквест закрыт.
branch-changed-so-button = Ветка задачи изменилась, а кнопка относится к прежней версии.
branch-now-holds-unrelated = В ветке задачи теперь посторонняя история: закройте пул-реквест.
branch-behind-base = Ветка отстала от основной.
forge-does-not-show = Хостинг пока не показывает слияние: HQ проверит ещё раз.

## Surfaces and the sandbox

setup-fails-base-see = Установка { $name } не проходит на основной ветке ({ $reason }). Подробности: /surface check { $name }
exit-count = код { $count }
exit-count-text = код { $count }, { $text }
been-removed = Репозиторий { $name } уже убран.
at-already = { $name } уже находится по адресу { $url }.
just-been-published-try = { $name } только что опубликован: попробуйте снова.
work-just-landed-publish = В { $name } только что слита работа: опубликуйте его ещё раз.
not-empty-make-repository = { $url } не пуст: создайте репозиторий без README и лицензии.
history-holds-what-looks = В истории проекта, в { $path }, есть что-то похожее на секрет: возьмите архив и сами опубликуйте то, что сочтёте нужным.
server-does-not-let = Сервер не пускает HQ ({ $said }): проверьте там его права.
cut-short-worker-stopped = Работа прервана: рабочий процесс был остановлен.
sandbox-could-not-start = Песочница не запустилась ({ $said }): выполните на сервере `hq doctor`.
postgres-could-not-prepared = Не удалось подготовить Postgres ({ $said }): выполните на сервере `hq doctor`.
disk-fell-under-mib = Пока шла команда, на диске осталось меньше { $count } МиБ: освободите место.
shared-folder-not-this = Общей папки { $path } на этом сервере нет: создайте её или уберите из общих.
neither-this-host-nor = { $text } нет ни на этом сервере, ни в conda-forge: укажите другую версию через `--toolchain`.
hq-needs-install-try = HQ нужна программа { $name }: установите её и попробуйте снова.
postgres-failed-check-runs = Сбой Postgres ({ $said }): проверьте, что он запущен, и значение HQ_DATABASE_URL.

## Actions and MCP servers

check-timed-out = проверка перед запуском не уложилась во время.
check-gave-exit = проверка перед запуском завершилась с кодом { $count }.
ran-past-s = истекли отведённые { $count } с
took-over-s = истекли отведённые { $count } с
signal-ended = его оборвал сигнал { $count }
could-not-start = Не удалось запустить { $path } ({ $said }).
path-could-not-start-said = не удалось запустить { $path } ({ $said })
mcp-server-failed = Сбой MCP-сервера { $name }: { $reason }.
mcp-server-been-removed = MCP-сервер { $name } удалён.
asked-sign-which-takes = сервер потребовал входа, для этого нужна команда `hq mcp login { $name }`
refused-hq-key-http = сервер не принял ключ HQ (HTTP { $count })
answered-http = сервер ответил ошибкой HTTP { $count }
answered-http-so-check = сервер ответил ошибкой HTTP { $count }, поэтому проверьте его адрес
sign-failed = не удалось войти ({ $said })
connection-failed = оборвалась связь ({ $said })
reply-unusable = пришёл негодный ответ ({ $said })
last-words = { $reason } (последнее, что он вывел: { $text })

## Voice and backups

hq-transcription-api-answered = сервис расшифровки ответил ошибкой { $count } ({ $said })
hq-transcription-api-cannot = нет связи с сервисом расшифровки ({ $said })
whisper-failed = сбой Whisper ({ $name }): { $said }
whisper-took-over-minutes = Whisper не уложился в { $count } мин
backup-failed-mend-first = Резервная копия не получилась ({ $said }): сначала исправьте это.
cannot-write-name-another = Не удаётся записать { $path } ({ $said }): укажите другое место.
hq-backup-command-failed = Команда HQ_BACKUP_COMMAND не сработала ({ $reason }), поэтому { $path } есть только на этом сервере.

## Watches, sending and other jobs

watch-too-many = В ответе больше { $number } записей: пусть запрос возвращает меньше.
watch-exited = запрос { $name } завершился с кодом { $count }: { $text }
watch-no-field = В ответе нет поля { $path }. Есть такие: { $names }.
watch-several-lists = В ответе несколько списков, нужно выбрать один: { $names }.
send-repository-moved = С тех пор проект переехал в другой репозиторий.
send-telegram-refused = Telegram отказал ({ $said }).
send-telegram-failed = в Telegram случился сбой ({ $said })
send-no-bot-token = У этого рабочего процесса нет токена бота: задайте ему HQ_TELEGRAM_TOKEN.
send-ascii-login = В логине и в { $name } допустимы только латиница, цифры и знаки: измените их.
job-unwanted = результат больше никому не нужен

## Sources, lookups and landings

issues-no-repository = { $url } — не репозиторий на GitHub или Gitea: проверьте адрес.
issues-unreadable = HQ не может прочитать тикеты { $name } ({ $said }): проверьте адрес, а для закрытого репозитория задайте { $setting }.
watch-not-reading = Инструмент { $name } не только читает, поэтому следить через него нельзя.
lookup-too-large = Ответ больше { $number } МиБ: запросите меньше.
lookup-too-slow = Запрос шёл дольше { $number } с: запросите меньше.
branch-moved-since = Ветка { $name } изменилась после проверки: работу нужно проверить заново.
branch-not-as-left = Ветку { $name } в { $url } изменил кто-то другой.
branch-not-given = { $url } не отдал ветку { $name }.
base-not-merged-in = Не удалось влить основную ветку ({ $said }).
git-rejects-work = git не принимает эту работу ({ $said }).
not-a-repository = HQ не может прочитать репозиторий { $path } ({ $said }).
worker-other-version = У рабочего процесса версия HQ { $own }, а у диспетчера { $name }: установите ту же.
proxy-wrong = В { $name } нет адреса HTTP-прокси: напишите его как http://[ИМЯ:ПАРОЛЬ@]ХОСТ:ПОРТ.
