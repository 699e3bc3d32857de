from hq_core.inbox.answers import PRODUCER_QUESTION, take_answer

TAPS = {PRODUCER_QUESTION: take_answer}
