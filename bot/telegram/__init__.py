"""The Bot API and its formats."""
