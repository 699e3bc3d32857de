page-all-goals = Все цели
page-to-board = Перейти к доске
page-signed-out = Ваш вход больше не действует, данные могли устареть. Откройте страницу заново, чтобы войти.
page-gone = Того, что показано на этой странице, больше нет.
page-empty = На доске пусто. Напишите своему боту в Telegram, что нужно сделать{ $goals ->
    [1] .
   *[other] , начав с #{ $goal }.
}
page-best = Показаны лучшие совпадения: { $count }.
page-at-most = ≤ { $usd }
runs-earlier = Строки выше
runs-later = Строки ниже
runs-beginning = К началу
runs-worst-case = Знаком ≤ отмечены запуски с оборванным ответом. Он учтён по максимуму, а денег за него могут и не списать.
line-heard = получил
line-thought = подумал
line-said = сказал
line-call = вызов
line-result = результат
line-failed = ошибка
task-budget = Бюджет
