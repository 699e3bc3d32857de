"""Advisory lock numbers."""

WRITE_LOCK = 1
# Reserving and settling take turns among themselves, so a model request never waits for a rule.
LEDGER_LOCK = 2
# Imports take turns among themselves, so a long one holds up nothing else.
IMPORT_LOCK = 7
