"""Adding, starting and publishing a surface, for the terminal and the chat alike."""
