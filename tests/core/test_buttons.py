import pytest

from hq_core.model.chat import QuestionKind
from hq_core.records.chat.questions import QuestionData
from hq_core.rules.delivery.merge_line import MergeQuestion
from hq_core.wiring.buttons import QUESTIONS, by_kind


class WithoutTap(QuestionData):
    kind = QuestionKind.MERGE


@pytest.mark.parametrize("listed", [[], [WithoutTap], [MergeQuestion, MergeQuestion]])
def test_a_kind_of_question_needs_exactly_one_handler(listed):
    others = [each for each in QUESTIONS if each is not MergeQuestion]
    with pytest.raises(TypeError, match="MERGE"):
        by_kind([*others, *listed])
