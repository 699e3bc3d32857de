from hq_core.inbox.attachments import TRANSCRIPTION
from hq_core.inbox.transcripts import transcription_lost

RECOVERIES = {TRANSCRIPTION: transcription_lost}
