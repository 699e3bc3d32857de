"""An agent's loop, its prompts and its tools."""
