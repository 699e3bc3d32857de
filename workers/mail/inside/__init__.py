"""Runs inside a sandbox with no network, as anyone can write a mail."""
