"""Every size and time limit, in one place. `docs/limits.md` lists them."""

from datetime import timedelta

KIB = 1024
MIB = 1024 * KIB

TITLE_CHARACTERS = 200
TOOL_ARGUMENT_CHARACTERS = 50_000
MESSAGE_CHARACTERS = 1_000_000

COMMAND_OUTPUT_BYTES = 1 * MIB
DIFF_BYTES = 5 * MIB
BUNDLE_BYTES = 200 * MIB
DELIVERABLE_FILES = 20
DELIVERABLE_BYTES = 50 * MIB
MODEL_REQUEST_BYTES = 32 * MIB

SETUP_TIME = timedelta(minutes=30)
CHECK_TIME = timedelta(minutes=60)
GIT_TIME = timedelta(minutes=30)
PHASE_TIME = timedelta(hours=2)
COMMAND_TIME = PHASE_TIME + timedelta(minutes=30)
TACT_TIME = timedelta(minutes=30)
INCARNATION_TIME = timedelta(hours=12)
