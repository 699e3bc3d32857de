"""Fetching and installing skills, for the terminal and the chat alike."""
