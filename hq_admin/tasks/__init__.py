"""Showing one task, and acting on it from the terminal."""
