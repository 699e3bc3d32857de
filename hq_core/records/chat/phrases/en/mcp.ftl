mcp-tools = The MCP server { $server } has tools that you have not seen. They are off until you allow them:
mcp-tool = • { $tool } ({ $state ->
        [new] new
       *[changed] changed
    }; { $use ->
        [reading] would run with no tap
       *[action] each call would need your tap
    }): { $about }
mcp-more-tools = And { $count } more in the file above.
mcp-allow = Allow them
mcp-leave-off = Leave them off
mcp-arguments-above = Its arguments are in { $file }, above.
mcp-why = { $who } says: { $text }
mcp-tool-changed = Not run: the tool has changed, or the role no longer has it.
mcp-call-failed = { $action } failed ({ $operation }), and part of it may have taken effect. The server says: { $reason }
