mcp-tools = У MCP-сервера { $server } есть инструменты, которых вы не видели. Они выключены, пока вы их не разрешите:
mcp-tool = • { $tool } ({ $state ->
        [new] новый
       *[changed] изменился
    }; { $use ->
        [reading] будет работать без подтверждения
       *[action] каждый вызов — с вашего подтверждения
    }): { $about }
mcp-more-tools = И ещё { $count } — в файле выше.
mcp-allow = Разрешить
mcp-leave-off = Не включать
mcp-arguments-above = Аргументы — в файле { $file } выше.
mcp-why = Зачем это нужно ({ $who }): { $text }
mcp-tool-changed = Не выполнено: инструмент изменился или больше недоступен этой роли.
mcp-call-failed = { $action }: ошибка ({ $operation }), часть действия могла выполниться. Ответ сервера: { $reason }
