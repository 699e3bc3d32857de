memory-how =
    /memory add ТЕКСТ · для продюсера этой цели
    /memory share ТЕКСТ · для всех целей и ролей
    /memory surface ПРОЕКТ ТЕКСТ · для тех, кто в нём работает
    /memory edit НОМЕР ТЕКСТ
    /memory forget НОМЕР
memory-shared = Все цели и роли знают:
memory-on-surface = Роли в проекте { $surface } знают:
memory-noted-for-roles = Записано в /memory под номером { $number }, роли тоже будут знать: { $text }

menu-doc = Документы для ролей
document-heading = { $count ->
        [0] Документов пока нет. Сохраните здесь прайс или образцы писем, и они будут у ролей под рукой.
       *[other] Документы, которые получают роли:
    }
document-how =
    /doc ИМЯ · прислать
    /doc keep ИМЯ ТЕКСТ · сохранить
    /doc keep ИМЯ · в ответ на файл или сообщение
    /doc forget ИМЯ · удалить
document-kept = Документ { $name } сохранён. Роли получат его со следующей задачи.
document-forgotten = Документ { $name } удалён.
document-unknown = Документа «{ $name }» нет. Есть такие: { $names }
document-bad-name = Имя «{ $name }» не подойдёт: нужно одно слово до 40 знаков из букв, цифр и дефисов.
document-size = Документ не может быть пустым или больше { $most } МБ.
document-too-many = Больше { $most } документов не храню: сначала удалите один.
document-which = Допишите имя файла. В { $task } есть: { $files }
document-not-fetched = Файла { $file } у меня нет: подождите немного или пришлите его ещё раз.
document-proposal = Сохранить это как документ { $name } для всех целей и ролей? { $about }
document-replace-proposal = Заменить документ { $name } на этот? { $about }
document-source = { $file } из { $task }, { $size } КБ
document-yes = Сохранить

outlook-plan = Составить план для цели
outlook-empty = Задачи кончились: подумать, что дальше
outlook-week = Итог недели: чего не хватает
task-proposal = Задача для цели { $goal }: { $text }
task-proposal-yes = В работу
plan-proposal = План для цели { $goal }. Чтобы поправить его, ответьте на это сообщение.
plan-proposal-yes = Начать
plan-tasks = Первые задачи:
plan-path = Путь пользователя, который я буду проверять:
plan-sources = За какими файлами следить:
plan-step-role = { $step }: проверяет { ROLE($role) }
plan-step-command = { $step }: каждый день, командой
