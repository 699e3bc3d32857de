"""Costs, budgets and transcripts."""
