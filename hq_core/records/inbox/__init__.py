"""Incoming messages, HQ's notices and the owner's words."""
