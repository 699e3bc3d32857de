"""A forge's issues, and its CI on the base, as a source."""

from datetime import timedelta

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.records.actions.ready_made import hosting_named
from hq_core.records.chat.language import phrase
from hq_core.records.sources.kinds import SourceKind


class Issues(SourceKind):
    """The issues of a surface on GitHub or Gitea that someone with write access gives the label,
    or assigns to assignee, HQ's account there. ci: also failures of CI on the base."""

    called = "issues"
    surface: str
    label: str = Field("hq", pattern=r"^[^,\x00-\x1f]{0,100}$")
    assignee: str = Field("", pattern=r"^[\w.-]{0,100}$")
    ci: bool = True
    seconds: int = Field(60, ge=1, le=86_400)

    def shown(self, tx: Tx, name: str) -> str:
        repository = hosting_named(tx, self.surface).repository
        wanted = [
            phrase(tx, f"source-issues-{what}", value=str(value))
            for what, value in (("label", self.label), ("assignee", self.assignee), ("ci", self.ci))
            if value
        ]
        if not wanted:
            raise Refused("That would bring nothing: give a label, an assignee or ci.")
        values = {"name": name, "repository": repository, "wanted": "; ".join(wanted)}
        return phrase(tx, "source-issues", seconds=self.seconds, **values)

    def pause(self) -> timedelta:
        return timedelta(seconds=self.seconds)
