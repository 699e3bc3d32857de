money-out-day = Today's budget for { $goal } cannot pay for more work ({ $spent } of { $budget } spent), so it waits for tomorrow. Nothing is lost. For another amount, use /budget: until there is money, your messages may wait too.
money-out-month = This month's budget cannot pay for more work ({ $spent } of { $budget } spent), so it waits for next month. Nothing is lost. For another amount, use /budget: until there is money, your messages may wait too.
money-out-task = The budget of { $task } cannot pay for more work ({ $spent } of { $budget } spent), so it is paused. Nothing is lost.
money-add = Add { $usd }
money-wait = Wait

budget-proposal = The producer of { $goal } asks to change its daily budget from { $now } to { $usd }.
budget-proposal-yes = Set it

unhirable-no-provider = { $role } cannot start on { $model }. { $reason }
unhirable-no-price = { $role } cannot start, as { $model } has no known price. Set dollars for a million tokens (zero is a price): hq price set { $model } --input X --output Y
unhirable-role-budget = { $role } cannot start, as one request to { $model } may cost { $usd }, more than its whole budget. Raise it: hq role set { $role } --usd X

provider-key = The { $provider } model provider refuses its key, so its work is paused. Correct { $setting } and restart HQ.
provider-credit = The { $provider } model provider is out of credit or at its spending cap, so its work is paused. Add credit there, then try again.
provider-account = The { $provider } model provider refuses this account's requests, so its work is paused. Put that right, then try again.
provider-says = It says: { $said }
provider-down = The { $provider } model provider is taking no requests. HQ keeps trying, and nothing is lost.
provider-retry = Try again

waits-money-day = waits for tomorrow's budget
waits-money-month = waits for next month's budget
waits-money-task = waits for a larger task budget
waits-no-price = waits for its model's price
waits-no-provider = waits for its model's provider to be set up
waits-role-budget = waits for a larger role budget
waits-provider = waits for the model provider

costs-title = { $days ->
        [one] Today
       *[other] Last { $days } days
    }: { $usd }
costs-today = Today: { $spent } of { $budget }
costs-today-in-goal = Today, { $goal }: { $spent } of { $budget }
costs-month = This month: { $spent } of { $budget }, heading for { $projected }
costs-ticks = Runs of roles: { $count }, at { $each } each; { $empty } left no result ({ $wasted })
costs-accepted = Tasks whose work was accepted: { $count }, at { $each } each
costs-tax = Orchestration tax: { $share } (the producer { $tacts }, roles getting started { $start }, returned work { $returned })
costs-estimated = Up to { $usd } of this may not be billed: replies that were cut off count at their worst case
costs-by-goal = By goal
costs-by-task = By task
costs-by-role = By role
costs-by-model = By model
costs-by-day = By day
costs-legend = By day: 🟦 work, 🟧 orchestration tax
menu-costs = Where the money went
