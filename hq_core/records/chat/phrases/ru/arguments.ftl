quote-open = «
quote-close = »
argument-name = { $name ->
        [to] Кому
        [from] От кого
        [cc] Копия
        [subject] Тема
        [title] Заголовок
        [body] Текст
        [text] Текст
        [content] Содержимое
        [message] Сообщение
        [description] Описание
        [comment] Комментарий
        [amount] Сумма
        [date] Дата
        [version] Версия
        [channel] Канал
       *[other] { $name }
    }
