proof-new-fail-without = без этой правки тест падает
proof-new-do-not-load = не доказано: без этой правки тесты не собираются или падают на импорте
proof-new-mend-base = чинит проверку, которая падает на основной ветке
proof-new-pass-without = не доказано: тесты проходят и без этой правки
proof-new-share-a-file = не доказано: тесты в одном файле с кодом
proof-new-untried = не доказано: тесты не удалось запустить на основной ветке
proof-old-fail = ⚠ проходит только потому, что меняет { $files }
proof-old-untried = ⚠ меняет { $files }, а проверить без этого не удалось
proof-old-pass = меняет { $files }, но проходит и с прежней версией
proof-more-files = { $files } и ещё { $count }

details-proof = Что доказано:
details-note = Примечание:
details-reason = Почему принято:
details-returned = Почему не принято:
details-try = Попробовать у себя: hq branch { $task }

take-offer = { $task }: если работа вас устраивает, её можно принять.
take-as-is = Принять как есть
take-and-waive = Принять, пропустив упавшую проверку
taken-as-is = принято как есть
