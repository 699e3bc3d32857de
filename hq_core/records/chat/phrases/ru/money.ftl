money-out-day = Дневного бюджета цели { $goal } не хватает (потрачено { $spent } из { $budget }), работа ждёт до завтра. Ничего не потеряно.
money-out-month = Бюджета месяца не хватает (потрачено { $spent } из { $budget }), работа ждёт следующего месяца. Ничего не потеряно.
money-out-task = Бюджета задачи { $task } не хватает (потрачено { $spent } из { $budget }), она приостановлена. Ничего не потеряно.
money-add = Добавить { $usd }
money-wait = Подождать

budget-proposal = Продюсер цели { $goal } просит изменить дневной бюджет с { $now } на { $usd }.
budget-proposal-yes = Поставить

unhirable-no-provider = { $role } не может начать работу на { $model }. { $reason }
unhirable-no-price = { $role } не может начать работу: цена { $model } неизвестна. Укажите её в долларах за миллион токенов (ноль — тоже цена): hq price set { $model } --input X --output Y
unhirable-role-budget = { $role } не может начать работу: один запрос к { $model } может стоить { $usd }, а это больше всего бюджета роли. Увеличьте его: hq role set { $role } --usd X

provider-key = Провайдер моделей { $provider } не принимает ключ, его работа приостановлена. Исправьте { $setting } и перезапустите HQ.
provider-credit = У провайдера моделей { $provider } кончились средства или достигнут лимит расходов, его работа приостановлена. Пополните счёт и повторите.
provider-account = Провайдер моделей { $provider } отклоняет запросы этой учётной записи, его работа приостановлена. Устраните причину и повторите.
provider-says = Его ответ: { $said }
provider-down = Провайдер моделей { $provider } не принимает запросы. HQ продолжает попытки, ничего не потеряно.
provider-retry = Повторить

waits-money-day = ждёт завтрашнего бюджета
waits-money-month = ждёт бюджета следующего месяца
waits-money-task = ждёт увеличения бюджета задачи
waits-no-price = ждёт цены своей модели
waits-no-provider = ждёт настройки провайдера модели
waits-role-budget = ждёт увеличения бюджета роли
waits-provider = ждёт провайдера модели

costs-title = { $days ->
        [1] Сегодня
        [one] За { $days } день
        [few] За { $days } дня
       *[other] За { $days } дней
    }: { $usd }
costs-today = Сегодня, { $goal }: { $spent } из { $budget }
costs-month = В этом месяце: { $spent } из { $budget }, прогноз { $projected }
costs-ticks = Тиков: { $count }, по { $each }; впустую: { $empty } ({ $wasted })
costs-accepted = Принято задач: { $count }, по { $each }
costs-tax = Налог на оркестрацию: { $share } (такты { $tacts }, разгон { $start }, возвращённая работа { $returned })
costs-estimated = Из них { $usd } — худший случай для оборванных ответов
costs-by-goal = По целям
costs-by-task = По задачам
costs-by-role = По ролям
costs-by-model = По моделям
costs-by-day = По дням
costs-legend = По дням: 🟦 работа, 🟧 налог на оркестрацию
menu-costs = Куда ушли деньги
