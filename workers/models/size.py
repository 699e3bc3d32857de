"""How many tokens a request's input can be, and how many it probably is.

A token is never less than a byte, so text that no provider has counted yet weighs its bytes.
"""

import unicodedata
from dataclasses import dataclass

from pydantic_core import to_json

from workers.base.tool import Reply

PICTURE_TOKENS = 6_400  # a provider scales a picture down to fewer
FRAME_TOKENS = 100  # what a provider puts around each message
USUAL_BYTES_A_TOKEN = 3


@dataclass(frozen=True)
class Size:
    most: int = 0  # money is reserved for this
    likely: int = 0  # the context budget is held to this

    def __add__(self, other: "Size") -> "Size":
        return Size(self.most + other.most, self.likely + other.likely)


# What a provider adds of its own, such as how to call tools.
PREAMBLE = Size(1_000, 300)
PICTURE = Size(PICTURE_TOKENS, PICTURE_TOKENS // 2)


def size_of(content: object) -> Size:
    encoded = to_json(content)
    length = len(encoded)
    if not encoded.isascii():
        # Some tokenizers normalise first, and one ligature can become a whole phrase.
        length = max(length, len(unicodedata.normalize("NFKC", encoded.decode()).encode()))
    return Size(length + FRAME_TOKENS, length // USUAL_BYTES_A_TOKEN)


def size_of_reply(reply: Reply) -> Size:
    return sum((PICTURE for _ in reply.pictures), size_of(reply.text))
