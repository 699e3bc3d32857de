merge-all = Слить всё
several-ready = Готово изменений: { $count } ({ $tasks })
merge-put-off = { $task } не слита. { $reason }
setback = { $cause ->
        [conflict] основная ветка ушла вперёд, и изменение с ней конфликтует
        [check] основная ветка ушла вперёд, и вместе с ней проверка падает
        [clash] изменение конфликтует с чужими коммитами в его ветке
       *[secret] в коммитах есть похожее на секрет ({ $places }), поэтому они не отправлены
    }
being-reworked = { $task } не слита: { $why }. Задача на доработке.
reworked-after = { $task } не слита: { $why }. Доработаем её после { $others }.
unchanged = { $task } закрыта, но в { $surface } ничего не изменилось: { $title }
three-landings = { $task } ({ $title }) не удалось влить три раза. На этот раз { $why }.
try-again = Попробовать ещё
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
undone = Откачено: { $task } { $title } · { $surface }
what-next = Ответьте, что было не так, и выберите.
still-open = Задача по-прежнему открыта. Закрыть её: /cancel { $task }
follow-up-cancelled = Доработка { $task } отменена. То, что уже слито, остаётся; откатить можно командой /undo { $task }. { $reason }
redo = Сделать заново
undo-held-up = { $task } не откачена. { $reason }
undo-fails = { $task } не откачена: без неё падает { $checks }.
undo-anyway = Всё равно откатить
undo-waits = Откат { $task } ждёт. { $reason }
call-off = Не откатывать

changes-ci = { $task } ({ $title }) меняет CI, а он запустится с секретами репозитория: { $paths }
push-it = Отправить
pull-closed = Pull request задачи { $task } закрыт, или его ветка удалена. Работа сохранена. { $link }
pull-closed-early = Pull request задачи { $task } закрыт. Прежде чем открыть новый, HQ спросит вас. { $link }
open-again = Открыть новый
person-pushed = В ветку { $task } кто-то добавил коммиты. Они сохранены, и работа проверяется заново.
obstacle = { $cause ->
        [remarks] разбирается замечание к pull request
        [failed] CI падает ({ $names })
        [objection] { $names } просит изменений, и одобрения пока нет
        [retargeted] pull request теперь направлен в { $names }
        [draft] pull request помечен как черновик
        [protected] защита основной ветки пока не разрешает слияние: обычно не хватает одобрения
        [running] CI ещё идёт ({ $names })
       *[early] сервер ещё не обработал коммит
    }
waits-there = { $task } ждёт: { $why }. { $link }
base-failed = После { $task } в основной ветке падает CI: { $check }. Продюсер уже знает.
forge-unreachable = HQ не может прочитать pull request'ы в { $surface } и продолжает попытки. { $reason }
