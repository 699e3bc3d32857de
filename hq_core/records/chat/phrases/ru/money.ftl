money-out-day = Дневного бюджета цели { $goal } не хватает (потрачено { $spent } из { $budget }), работа ждёт до завтра. Ничего не потеряно. Другую сумму задайте через /budget: пока денег нет, ваши сообщения тоже могут ждать.
money-out-month = Месячного бюджета не хватает (потрачено { $spent } из { $budget }), работа ждёт следующего месяца. Ничего не потеряно. Другую сумму задайте через /budget: пока денег нет, ваши сообщения тоже могут ждать.
money-out-task = Бюджета задачи { $task } не хватает (потрачено { $spent } из { $budget }), она приостановлена. Ничего не потеряно.
money-add = Добавить { $usd }
money-wait = Подождать

budget-proposal = Продюсер цели { $goal } просит изменить дневной бюджет с { $now } на { $usd }.
budget-proposal-yes = Изменить

unhirable-no-provider = Роль «{ ROLE($role) }» не может начать работу на { $model }. { $reason }
unhirable-no-price = Роль «{ ROLE($role) }» не может начать работу: цена { $model } неизвестна. Укажите её в долларах за миллион токенов (ноль — тоже цена): hq price set { $model } --input X --output Y
unhirable-role-budget = Роль «{ ROLE($role) }» не может начать работу: один запрос к { $model } может стоить { $usd }, а это больше, чем весь её бюджет. Увеличьте его: hq role set { $role } --usd X

provider-key = Провайдер моделей{ UNLESS_MAIN($provider) } не принимает ключ, работа с ним приостановлена. Исправьте { $setting } и перезапустите HQ.
provider-credit = На счёте у провайдера моделей{ UNLESS_MAIN($provider) } кончились деньги или достигнут лимит расходов, работа с ним приостановлена. Пополните счёт и повторите.
provider-account = Провайдер моделей{ UNLESS_MAIN($provider) } отклоняет запросы этой учётной записи, работа с ним приостановлена. Устраните причину и повторите.
provider-says = Причина: { $said }
provider-down = Провайдер моделей{ UNLESS_MAIN($provider) } не принимает запросы. HQ продолжает попытки, ничего не потеряно.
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
costs-today = Сегодня: { $spent } из { $budget }
costs-today-in-goal = Сегодня, { $goal }: { $spent } из { $budget }
costs-month = В этом месяце: { $spent } из { $budget }, прогноз { $projected }
costs-ticks = Запусков исполнителей: { $count }, в среднем по { $each }; без результата: { $empty } ({ $wasted })
costs-accepted = Принято задач: { $count }, в среднем по { $each }
costs-tax = Накладные расходы: { $share } (продюсер { $tacts }, знакомство с задачей { $start }, работа, ушедшая на переделку, { $returned })
costs-estimated = До { $usd } из этой суммы могут не списать: оборванные ответы посчитаны по максимуму
costs-by-goal = По целям
costs-by-task = По задачам
costs-by-role = По ролям
costs-by-model = По моделям
costs-by-day = По дням
costs-legend = По дням: 🟦 работа, 🟧 накладные расходы
menu-costs = Куда ушли деньги
