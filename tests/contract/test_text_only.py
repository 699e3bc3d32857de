"""A model that takes no pictures is told so and goes on, and no other run is paused for it."""

from tests.contract.test_loop import pictures_in, read
from tests.door.test_pictures import draw
from tests.standins.model import FIX, agreeable_producer, bash, hq
from tests.standins.provider import Turn
from tests.standins.vendors.common import Failure


def test_a_role_and_the_producer_go_on_without_the_picture(crew, provider):
    fields = provider.vendor.FAILURES["bad_key"].fields
    refusal = Turn(failure=Failure(500, "image input is not supported", dict.fromkeys(fields, "")))
    heard = []

    def coder(talk):
        yield bash(f"{FIX}; {draw('red', '/tmp/red.png')}")
        provider.turns = [refusal]
        heard.append((yield read("/tmp/red.png")))
        provider.turns = [refusal]
        yield hq("submit", summary="Cards work.", attach=["/tmp/red.png"])

    def producer(talk):
        assert not list(pictures_in(talk.requests[0]["messages"][0]["content"]))
        yield from agreeable_producer(talk)

    provider.role, provider.producer = coder, producer
    crew.say()
    crew.await_button()
    assert "would not take the picture" in heard[0]
    assert "would not take the picture" in str(provider.tacts[-1].requests[0])
    assert len(crew.runs("producer")) == 2
