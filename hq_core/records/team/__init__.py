"""Roles, their briefs, and runs."""
