"""Bringing in roles, skills and plugins."""
