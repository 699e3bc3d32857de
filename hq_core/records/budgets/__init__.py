"""Providers, prices, allowances and what was spent."""
