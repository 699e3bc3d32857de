from hq_core.chat.details import PREVIEW, preview_lost

RECOVERIES = {PREVIEW: preview_lost}
