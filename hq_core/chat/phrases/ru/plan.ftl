unhirable-no-sign-in = { $role } не может начать работу на { $model }: вход в ChatGPT не выполнен. Запустите на сервере HQ: hq login chatgpt
waits-no-sign-in = ждёт, когда вы войдёте в ChatGPT

cost-on-plan = { $usd } по подписке
costs-plan = Ещё по подписке ChatGPT: { $usd } в ценах API. Эти деньги не списываются и не входят в бюджеты дня и месяца
