"""A change's proof in the owner's words."""

from hq_core.base.plain_text import ending
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import language, phrase, phrase_in
from hq_core.records.delivery.proof import NewTests, OldTests, Proof

NAMED_ON_THE_LINE = 2
NAMED_IN_DETAILS = 7
PATH_CHARACTERS = 70
_ON_THE_LINE = (
    NewTests.FAIL_WITHOUT,
    NewTests.DO_NOT_LOAD,
    NewTests.MEND_BASE,
    NewTests.SHARE_A_FILE,
)


def proof_on_the_line(code: str, proof: Proof) -> list[str]:
    """A warning comes first, where a phone's notification does not cut it off."""
    parts = [_old_tests(code, proof, NAMED_ON_THE_LINE)] if proof.is_alarming else []
    if proof.new_tests in _ON_THE_LINE:
        parts += [phrase_in(code, f"proof-new-{proof.new_tests}")]
    return parts


def proof_in_full(tx: Tx, proof: Proof) -> list[str]:
    parts = []
    if proof.old_tests is not OldTests.UNTOUCHED:
        parts += [_old_tests(language(tx), proof, NAMED_IN_DETAILS), proof.on_change.problem]
    if proof.new_tests is not NewTests.NONE:
        parts += [phrase(tx, f"proof-new-{proof.new_tests}"), proof.on_base.problem]
    return [part for part in parts if part]


def _old_tests(code: str, proof: Proof, most: int) -> str:
    files = ", ".join(ending(path, PATH_CHARACTERS) for path in proof.touched[:most])
    if proof.touched[most:]:
        files = phrase_in(code, "proof-more-files", files=files, count=len(proof.touched) - most)
    return phrase_in(code, f"proof-old-{proof.old_tests}", files=files)
