"""The rules, which know no transport. Lowest layer first:

base, model, records, rules, views, exchange, wiring.
"""
