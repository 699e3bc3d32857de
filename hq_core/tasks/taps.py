from hq_core.tasks.retries import RETRY, retry

TAPS = {RETRY: retry}
