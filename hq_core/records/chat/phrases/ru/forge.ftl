merge-all = Слить всё
several-ready = Готово изменений: { $count } ({ $tasks })
merge-put-off = Изменения { $task } не слиты. { SENTENCE($reason) }
setback = { $cause ->
        [conflict] основная ветка ушла вперёд, и изменение с ней конфликтует
        [check] основная ветка ушла вперёд, и вместе с ней проверка падает
        [clash] изменение конфликтует с чужими коммитами в его ветке
       *[secret] в коммитах есть что-то похожее на секрет ({ $places }), поэтому они не отправлены
    }
being-reworked = Изменения { $task } не слиты: { $why }. Задача на доработке.
reworked-after = Изменения { $task } не слиты: { $why }. Доработаем её после { $others }.
unchanged = { $task } закрыта, но в { $surface } ничего не изменилось: { $title }
three-landings = Изменения { $task } ({ $title }) трижды не удалось слить. На этот раз { $why }.
try-again = Попробовать ещё раз
no-secret = Это не секрет

undo = Откатить
menu-undo = Откатить слияние: /undo T12
undo-which = Укажите задачу: /undo T12, или отправьте /undo в ответ на её сообщение.
nothing-to-undo = У { $task } нет слияния, которое можно откатить.
undo-sure = Откатить { $task } ({ $title }) в { $surface }?
undo-asked = Подтвердите ниже.
undo-yes = Да, откатить
undo-no = Оставить
undoing = Откатываю…
undone = Откат выполнен: { $task } { $title } · { $surface }
what-next = Напишите в ответ, что было не так, и выберите, что делать дальше.
still-open = Задача по-прежнему открыта. Закрыть её: /cancel { $task }
follow-up-cancelled = Доработка { $task } отменена. То, что уже слито, остаётся; откатить можно командой /undo { $task }. { $reason }
redo = Сделать заново
undo-held-up = Откат { $task } не выполнен. { SENTENCE($reason) }
undo-fails = Откат { $task } не выполнен: без этих изменений падает { $checks }.
undo-anyway = Всё равно откатить
undo-waits = Откат { $task } ждёт. { SENTENCE($reason) }
call-off = Не откатывать

changes-ci = { $task } ({ $title }) меняет CI, а он запустится с секретами репозитория: { $paths }
push-it = Отправить
pull-closed = Пул-реквест задачи { $task } закрыт или его ветка удалена. Работа сохранена. { $link }
pull-closed-early = Пул-реквест задачи { $task } закрыт. Прежде чем открыть новый, HQ спросит вас. { $link }
open-again = Открыть новый
person-pushed = В ветку { $task } кто-то добавил коммиты. Они сохранены, и работа проверяется заново.
obstacle = { $cause ->
        [remarks] разбирается замечание к пул-реквесту
        [failed] CI падает ({ $names })
        [objection] { $names } просит изменений, и одобрения пока нет
        [retargeted] пул-реквест теперь направлен в { $names }
        [draft] пул-реквест помечен как черновик
        [protected] защита основной ветки пока не разрешает слияние: обычно не хватает одобрения
        [running] CI ещё идёт ({ $names })
       *[early] сервер ещё не обработал коммит
    }
waits-there = { $task } ждёт: { $why }. { $link }
base-failed = После { $task } в основной ветке падает CI: { $check }. Продюсер уже знает.
forge-unreachable = HQ не может прочитать пул-реквесты в { $surface } и продолжает попытки. { SENTENCE($reason) }
