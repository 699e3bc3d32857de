"""Every size and time limit, in one place. `docs/limits.md` lists them."""

from datetime import timedelta
from decimal import Decimal

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

TITLE_CHARACTERS = 200
TOOL_ARGUMENT_CHARACTERS = 50_000
MESSAGE_CHARACTERS = 1_000_000
SEARCH_CHARACTERS = 1000
INDEXED_CHARACTERS = 200_000  # a tsvector holds at most 1 MB
MOST_USD = Decimal(100_000)
FARTHEST_DATE = timedelta(days=5 * 366)

ATTACHMENT_BYTES = 20 * MIB
ATTACHMENT_WAIT = timedelta(minutes=15)
FILE_NAME_BYTES = 120
QUOTE_CHARACTERS = 1000
COMMENT_WAIT = timedelta(seconds=15)  # after a forward that came with no comment
CONVERSATION_BYTES = 14 * KIB  # a page of it
CONVERSATION_MESSAGE_BYTES = 10 * KIB
CONVERSATION_PAGED = 5000  # messages
QUESTION_CHARACTERS = 3500  # the producer's, so that a plan and its buttons are one message
CHAT_TEXT_CHARACTERS = 12_000
SHOWN_FILE_BYTES = 6000
LIVE_CARDS = 15
REVIEW_FILES = 6  # attached to a submission, and as many from its preview
REVIEW_FILE_BYTES = 10 * MIB
PREVIEW_TIME = timedelta(minutes=15)
TACT_PICTURES = 8  # with its first message
PAIRING_TIME = timedelta(hours=1)
TRANSCRIPTION_SERVICE_SECONDS = 120
WHISPER_SECONDS = 1800

GOALS = 50
PURPOSE_CHARACTERS = 600
NOTES = 25
MEMORY_NOTE_CHARACTERS = 240
MEMORY_CHARACTERS = 2000
DOCUMENTS = 20
DOCUMENT_BYTES = 5 * MIB  # each run is handed all of them
DOCUMENT_ABOUT_CHARACTERS = 100
PROPOSED_CHARACTERS = 6000  # of a brief, a skill or a document, which the owner reads whole
PLAN_TASKS = 5
SUGGESTIONS = 3  # in one outlook
MANUAL_CHARACTERS = 8000  # in one answer, unless a single section is longer
REQUESTS_PER_TASK = 3
REPLY_CHARACTERS = 50_000
ROUTINES = 30
ROUTINE_CHARACTERS = 500  # the owner confirms the whole text, so it must fit their line
CRON_CHARACTERS = 100
PROMISES = 200
PROMISE_CHARACTERS = 160
PATH_STEPS = 20
STEP_CHARACTERS = 120
STEP_TIME = timedelta(minutes=5)  # short, as the checks of submitted work share its queue
LISTED_SOURCES = 30
SOURCE_PATH_CHARACTERS = 500
SOURCE_ABOUT_CHARACTERS = 100

SOURCES = 50
SOURCE_WORDS_CHARACTERS = 1000
SOURCE_RATE = 1000  # items an hour
STORM_TIME = timedelta(minutes=10)  # for which one item gathers the events over the rate
STORM_EVENTS = 500  # the newest, which an agent is handed
EVENT_PARTS = 8  # the tasks that one item is split into
EVENT_CHARACTERS = 1_000_000
EVENT_KEY_CHARACTERS = 300
EVENT_FILES = 20
EVENT_FILE_BYTES = 20 * MIB
MAIL_BYTES = 50 * MIB  # what is read of one mail
MAIL_AT_ONCE = 50  # in one poll
MAIL_SERVER_SECONDS = 60  # of silence
WEBHOOK_BYTES = 1 * MIB
WATCH_ITEMS = 5000  # in one result

MARKDOWN_BYTES = 1 * MIB
FRONT_MATTER_CHARACTERS = 32 * KIB
BRIEF_CHARACTERS = 100_000
LENS_CHARACTERS = 200
BATCH_TASKS = 20
RULES = 20
RULE_CHARACTERS = 300
SKILL_BYTES = 20 * MIB
SKILL_FILES = 2000
SKILL_DESCRIPTION_CHARACTERS = 1536
SKILLS_AT_ONCE = 1000
SKILLS_AT_ONCE_BYTES = 200 * MIB

LOOKUP_ARGUMENT_CHARACTERS = 20_000
ACTION_ARGUMENTS_CHARACTERS = 1500  # the owner reads them all whole, in one message
ACTION_CLAIM_CHARACTERS = 500  # the owner's message shows each whole
SENT_TEXT_CHARACTERS = 3000  # the owner reads it whole, in one message with its recipients
MAIL_RECIPIENTS = 10
ACTION_SECONDS = 7200
SECRET_CHARACTERS = 16_000

MCP_SECONDS = 60  # for a connection and its call, unless the server has its own limit
MCP_FIRST_START_SECONDS = 180
MCP_OUTPUT_BYTES = 16 * MIB  # in one connection
MCP_MESSAGES = 5000  # in one connection
MCP_TOOLS = 1000
MCP_DEFINITION_BYTES = 128 * KIB
MCP_LIST_BYTES = 4 * KIB  # in an agent's first message
MCP_FILE_BYTES = MIB
# A client may split a longer message, and drop the space at the cut.
CHAT_SECRET_CHARACTERS = 2000
SECRET_WAIT_MINUTES = 5

COMMAND_OUTPUT_BYTES = 1 * MIB
NOTE_CHARACTERS = 140  # it shares one line with the title and the checks
DIFF_BYTES = 5 * MIB
BUNDLE_BYTES = 200 * MIB
DELIVERABLE_FILES = 20
DELIVERABLE_BYTES = 50 * MIB
IMPORT_BYTES = 200 * MIB
IMPORT_RECORDS = 250_000
SHEET_HEADER_LINES = 30

SETUP_TIME = timedelta(minutes=30)
CHECK_TIME = timedelta(minutes=60)
# A proof may outlast the usual checks by this time, and this many times their own.
PROOF_GRACE = timedelta(minutes=5)
PROOF_SLOWDOWN = 4
PROOF_TRIES = 3
# Each changed test is tried alone, to find the one to blame, if that fits in these.
BLAME_FILES = 8
BLAME_TIME = timedelta(minutes=2)
GIT_TIME = timedelta(minutes=30)
BACKUP_COMMAND_TIME = timedelta(minutes=30)
PHASE_TIME = timedelta(hours=2)
COMMAND_TIME = PHASE_TIME + timedelta(minutes=30)
TACT_TIME = timedelta(minutes=30)
INCARNATION_TIME = timedelta(hours=12)
HUNG_JOB_TIME = timedelta(minutes=5)  # beyond the longest wait that its kind of job may have

BASH_OUTPUT_CHARACTERS = 16_000
BASH_LOG_BYTES = 16 * MIB
BASH_LOGS = 20
BASH_FLOOD_BYTES = 1 * GIB
READ_LINES = 2000
READ_CHARACTERS = 40_000
READ_LINE_CHARACTERS = 2000
READ_PICTURE_SIDE = 1568  # providers scale a larger picture down themselves, or refuse it
READ_PICTURE_BYTES = 512 * KIB  # every later request of the run carries it again
READ_PICTURE_PIXELS = 64_000_000
READ_PDF_PAGES = 20
READ_PDF_PICTURES = 4
READ_OFFICE_XML_BYTES = 100 * MIB
READ_OFFICE_BYTES = 500 * MIB  # unpacked, with its pictures
READ_SHEET_ROWS = 10_000
SCREENSHOT_PICTURES = 4
SCREENSHOT_STEPS = 30
SCREENSHOT_PROBLEMS = 20
SCREENSHOT_LOAD_TIME = timedelta(seconds=30)
SCREENSHOT_STEP_TIME = timedelta(seconds=5)
SCREENSHOT_TIME = timedelta(seconds=90)
BROWSER_IDLE_TIME = timedelta(minutes=3)
EDIT_FILE_BYTES = 20 * MIB
SEARCH_RESULT_CHARACTERS = 16_000
SEARCH_LINE_CHARACTERS = 500
TOOL_REPLY_CHARACTERS = 50_000
TOOL_ANSWER_BYTES = 32 * MIB  # as it leaves the sandbox, with its pictures
FILE_TOOL_MEMORY_BYTES = 1 * GIB
FILE_TOOL_TIME = timedelta(minutes=2)

BROWSED_COMMITS = 40
OWNER_ANSWER_WAIT = timedelta(minutes=3)  # then the run ends, and frees its worker
WEB_ADDRESS_CHARACTERS = 2000
WEB_QUERY_CHARACTERS = 400
WEB_FILE_BYTES = 20 * MIB
WEB_HTML_BYTES = 5 * MIB
WEB_PAGE_CHARACTERS = 12_000
WEB_REDIRECTS = 10
WEB_RESULTS = 8
WEB_TIME = timedelta(seconds=30)

TRIAL_COMMITS = 100
TRIAL_HISTORY = 2000  # commits that are looked at
TRIAL_TRIES = 10  # commits whose checks are run, for each one that is wanted
TRIAL_FILES = 30

SANDBOX_MEMORY_BYTES = 8 * GIB
HQ_OWN_MEMORY_BYTES = 1 * GIB  # kept from the sandboxes; at most two thirds of the host's
SANDBOX_THREADS = 2048
SANDBOX_FILE_BYTES = 8 * GIB
SANDBOX_TMP_BYTES = 2 * GIB
SANDBOX_SPARE_DISK_BYTES = 512 * MIB
FULL_DISK_BYTES = 16 * MIB
SALVAGE_TIME = timedelta(minutes=5)  # for which a lost run's unsaved files wait for disk space
SANDBOX_CONNECTIONS = 256
SETUP_CACHE_BYTES = 8 * GIB
SETUP_CACHE_ENTRIES = 4
SETUP_CACHE_TIME = timedelta(days=7)
TOOLCHAIN_IDLE_TIME = timedelta(days=30)
PROJECT_PARTS = 8  # the folders, each in one language, that a proposal covers
MANIFEST_BYTES = MIB
TEST_FILES_BYTES = 5 * MIB
SURFACE_COMMAND_BYTES = 100 * KIB  # Linux passes a program no argument over 128 KiB
PROVIDER_SILENCE = timedelta(minutes=15)

# The review page.
REVIEW_OPEN_LINES = 400  # a longer file starts closed
REVIEW_FILE_LINES = 5000
REVIEW_LINE_CHARACTERS = 5000
REVIEW_PAGE_CHARACTERS = 2_000_000  # of the diff, in the file that Details sends
REVIEW_PICTURE_BYTES = 10 * MIB  # in that file
# Colouring more than this, of one file and of that whole page, would keep the reader waiting.
COLOURED_FILE_CHARACTERS = 100_000
COLOURED_PAGE_CHARACTERS = 500_000
TELEGRAM_SIGNATURE_MINUTES = 15
MINI_APP_HOURS = 12
