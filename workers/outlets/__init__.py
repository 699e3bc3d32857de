"""Sending what a ready-made action holds.

Each sender calls `begin` just before the point of no return, and returns a line on what it sent.
`Refused` means that nothing went out, and `Unavailable` after `begin` that nobody can tell.
"""
