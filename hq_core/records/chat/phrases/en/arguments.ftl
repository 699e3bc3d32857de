quote-open = “
quote-close = ”
argument-name = { $name ->
        [to] To
        [from] From
        [cc] Cc
        [subject] Subject
        [title] Title
        [body] Body
        [text] Text
        [content] Content
        [message] Message
        [description] Description
        [comment] Comment
        [amount] Amount
        [date] Date
        [version] Version
        [channel] Channel
       *[other] { $name }
    }
