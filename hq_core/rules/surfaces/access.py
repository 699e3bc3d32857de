"""Asking the owner to let HQ into a private repository, by a token or a deploy key."""

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.base.storage.vault import forget_secret
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.delivery import Surface
from hq_core.model.surfaces import SurfaceRequest
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question
from hq_core.records.chat.secret_requests import request_secret
from hq_core.records.delivery.addresses import deploy_key_name, over_ssh
from hq_core.rules.surfaces.requests import Wish, start_request

TOKEN, KEY, AGAIN, CANCEL = "token", "key", "again", "cancel"


class AccessQuestion(QuestionData):
    kind = QuestionKind.SURFACE_ACCESS
    wish: Wish
    setting: str = ""  # of the token

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        location = self.wish.location
        if key == TOKEN:  # The value's arrival taps the question once more.
            request_secret(tx, self.setting, location, question)
            return
        if key == KEY:
            start_request(tx, self.wish.model_copy(update={"location": over_ssh(location)}))
        elif key != CANCEL:
            start_request(tx, self.wish)
        elif not tx.scalar(select(Surface.id).filter_by(location=location).limit(1)):
            forget_secret(tx, deploy_key_name(location))
        close_question(tx, question, key)


def ask_for_token(tx: Tx, request: SurfaceRequest, setting: str, cause: str) -> None:
    wish = Wish.model_validate(request.wish)
    line = phrase(tx, "surface-needs-token", location=wish.location, reason=cause)
    _ask(tx, request, AccessQuestion(wish=wish, setting=setting), line, (TOKEN, KEY, CANCEL))


def show_deploy_key(tx: Tx, request: SurfaceRequest, public_half: str, cause: str) -> None:
    wish = Wish.model_validate(request.wish)
    line = phrase(tx, "surface-needs-key", location=wish.location, reason=cause, public=public_half)
    _ask(tx, request, AccessQuestion(wish=wish), line, (AGAIN, CANCEL))


def _ask(
    tx: Tx, request: SurfaceRequest, data: AccessQuestion, line: str, keys: tuple[str, ...]
) -> None:
    options = {key: phrase(tx, f"surface-access-{key}") for key in keys}
    ask(tx, data, line, options, holds=False, in_place_of=tx.get(Message, request.message_id))
    tx.delete(request)
