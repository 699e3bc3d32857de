site-ask = { $task }: разрешить этот сайт? { $why } —
site-private = { $task }: разрешить этот адрес? Он на машине HQ или в её сети. { $why } —
site-search = { $task }: разрешить поиск в интернете? { $why } —
site-once = Один раз
site-always = Всегда для { $surface }
site-task = Для этой задачи
site-no = Нет
