"""Turning voice messages into text."""
