source-label = Из { $name }
source-may-start = { $task } { $title }. Поручить это роли «{ ROLE($role) }»? { $outcome }
source-start = Начать
source-dismiss = Отклонить
money-out-source = Дневного бюджета источника { $source } не хватает (потрачено { $spent } из { $budget }), его события ждут до завтра. Ничего не потеряно.
waits-money-source = ждёт бюджета своего источника
menu-sources = Откуда приходят внешние события
sources-none = Источников пока нет.
sources-how = Чтобы добавить или изменить источник, напишите мне своими словами. Управление: /sources pause ИМЯ, resume ИМЯ, remove ИМЯ. /sources events покажет, что пришло, а /sources dismissed — что отклонено.
source-line = { $name } ({ $kind ->
    [script] скрипт
    [webhook] вебхук
    [watch] наблюдение
    [mailbox] почта
    [issues] тикеты
   *[other] { $kind }
}, { $goal }) · сегодня { $spent } из { $budget }{ $state ->
    [paused] {" "}· на паузе
    [failing] {" "}· сбой: { $reason }
   *[on] {""}
}
events-none = Таких событий нет.
state-dismissed = отклонено
source-pause = Источник { $name } на паузе и не принимает события, пока вы его не включите.
source-resume = Источник { $name } снова принимает события.
source-remove = Источник { $name } удалён. Его задачи остаются.
source-proposal = Добавить источник { $name } в цель { $goal }?
source-change = Изменить источник { $name }?
source-terms = Он может тратить { $usd } в день. События сверх { $rate } в час собираются в одну задачу. { $asks ->
    [yes] Перед началом работы я спрошу вас.
   *[no] Работа начинается без вашего подтверждения.
}
source-words = Что делать с каждым событием:
source-no-words = Вы не сказали, что делать с его событиями.
source-webhook = События ({ $sender }) приходят на { $path } по публичному адресу HQ. Они должны быть подписаны секретом: задайте его командой /secret { $secret }.
source-watch = Раз в { $minutes } мин запускает { $what } и записывает новое.
digest-events = Событий из { $name }: { $count }{ $dismissed ->
    [0] {""}
   *[other] , отклонено { $dismissed }
}
digest-dismissed = Причины покажет /sources dismissed.
