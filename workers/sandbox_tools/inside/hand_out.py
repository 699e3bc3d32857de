"""Copies a file to a folder that the worker can read, as /tmp exists only in the sandbox."""

import os

from hq_core.base.errors import Refused
from hq_core.base.limits import MIB, REVIEW_FILE_BYTES
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import located, open_file, save


def hand_out(*, path: str, target: str, is_picture: bool) -> Answer:
    """Answers with the place where the file really is."""
    with open_file(path := located(path)) as file:
        content = file.read(REVIEW_FILE_BYTES + 1)
    if not content:
        raise Refused(f"{path} is empty.")
    if len(content) > REVIEW_FILE_BYTES:
        raise Refused(f"{path} is over {REVIEW_FILE_BYTES // MIB} MiB.")
    if is_picture:
        from workers.sandbox_tools.inside.pictures import read_picture

        read_picture(path)  # It refuses a damaged one, while the role can still make another.
    save(target, content)
    return Answer(os.path.realpath(path))
