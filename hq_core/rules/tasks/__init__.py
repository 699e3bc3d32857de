"""Closing and holding tasks, and what follows for their neighbours."""
