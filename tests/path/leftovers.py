"""Performs a job with the cycle collector off, and writes down what outlives it."""

import gc
import threading

from tests.crew import perform


def perform_and_list(settings, job_id):
    from pydantic_ai.messages import ModelRequest

    from workers.agents.session import Session
    from workers.models.conversation import Conversation

    gc.collect()
    gc.freeze()
    gc.disable()
    perform(settings, job_id)
    threads = [each for each in threading.enumerate() if each is not threading.current_thread()]
    for thread in threads:
        thread.join(10)
    left = [thread.name for thread in threads if thread.is_alive()]
    heavy = (Session, Conversation, ModelRequest)
    left += [type(each).__name__ for each in gc.get_objects() if issubclass(type(each), heavy)]
    (settings.home.parent / f"left-{job_id}").write_text("\n".join(left))
