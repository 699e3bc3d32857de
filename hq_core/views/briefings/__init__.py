"""The sections that subjects add to an agent's first message."""
