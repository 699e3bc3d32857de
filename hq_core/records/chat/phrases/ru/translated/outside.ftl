## The network

could-not-resolve-host = сервер с таким именем не найден
connection-refused = сервер не принимает подключения
timed-out = сервер не ответил вовремя
network-unreachable = сеть недоступна
connection-reset-peer = связь оборвалась
ssl-certificate-problem = сертификат сервера не прошёл проверку
service-unavailable = сервис временно недоступен
internal-server-error = внутренняя ошибка сервера

## Git and forges

permission-denied-publickey = сервер не принял ключ SSH
host-key-verification-failed = ключ SSH самого сервера неизвестен или изменился
could-not-read-username = сервер требует логин и пароль
authentication-failed = логин или токен не подошёл
repository-not-found = репозиторий не найден или закрыт
does-not-appear-git = по этому адресу нет репозитория git
permission-denied = не хватает прав
marked-read-only = у ключа есть только право чтения
protected-branch = ветка защищена от прямых изменений
non-fast-forward = в ветке появились новые коммиты
approving-review-required = нужно одобрение рецензента
gpg-failed-sign-data = gpg не смог поставить подпись
not-found = не найдено

## The system

no-space-left-device = на диске нет места
no-such-file-directory = нет такого файла или папки
read-only-file-system = диск доступен только для чтения

## Model providers

invalid-x-api-key = ключ не подходит
credit-balance-too-low = на счёте не хватает денег
exceeded-your-current-quota = квота исчерпана
rate-limit = слишком много запросов
overloaded = сервис перегружен
location-not-supported = в этой стране сервис недоступен
organization-been-disabled = аккаунт организации отключён

## Mail and Telegram

mail-bad-login = логин или пароль не подошёл
telegram-no-chat = чат не найден
telegram-no-rights = у бота нет прав в этом чате
