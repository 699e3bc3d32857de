"""The scripted model, with the usual cast."""

from hq_admin.demo.scripted_model import KEY, Call, ScriptedModel, bash, hq
from tests.scene import spec

__all__ = ["FIX", "KEY", "Call", "ModelApi", "bash", "hq", "specify"]

FIX = "sed -i s/declined/accepted/ pay.conf && git commit -qam 'Accept cards'"


def specify(task, **changes):
    return hq("specify", task=task, **spec(**changes).model_dump(exclude_defaults=True))


def agreeable_producer(talk):
    for task, state in talk.items:
        if state == "review":
            yield hq("accept", task=task, reason="It does the job.")
        elif f'<task id="{task}" state="inbox" from="owner"' in talk.opening:
            yield specify(task)
        else:
            yield hq("answer", task=task, text="Noted.")


def honest_coder(talk):
    yield bash(FIX)
    yield hq("submit", task=talk.task, summary="Cards are accepted.")


class ModelApi(ScriptedModel):
    def __init__(self, key=KEY):
        super().__init__(agreeable_producer, honest_coder, key)

    @property
    def tacts(self):
        return [talk for talk in self.conversations if talk.is_producer]

    @property
    def incarnations(self):
        return [talk for talk in self.conversations if not talk.is_producer]
