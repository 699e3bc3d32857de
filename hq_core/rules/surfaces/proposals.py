"""A repository to add, a project to start, and one to publish: as typed, or as proposed."""

from abc import abstractmethod

from pydantic import Field

from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.surfaces import Errand
from hq_core.records.chat.language import VALUE_CHARACTERS, phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.records.delivery.addresses import chat_address, name_in
from hq_core.records.delivery.recipe import Recipe
from hq_core.rules.surfaces.requests import Wish, require_possible, start_request


class SurfaceProposal(Proposal):
    @abstractmethod
    def wish(self, tx: Tx) -> Wish: ...

    def shown(self, tx: Tx, goal: Goal) -> str:
        require_possible(tx, wish := self.wish(tx))
        lines = [phrase(tx, f"surface-{wish.errand}-proposal", name=wish.name, url=wish.location)]
        if wish.toolchains:
            lines.append(phrase(tx, "surface-toolchains", toolchains=", ".join(wish.toolchains)))
        if wish.first_task:
            lines.append(phrase(tx, "surface-first-task", text=wish.first_task))
        return "\n".join(lines)

    def make(self, tx: Tx, goal: Goal) -> None:
        start_request(tx, wish := self.wish(tx))
        if wish.first_task:
            # The owner has made their first request, so the welcome must not ask for one.
            preferences.AWAITS_FIRST_SURFACE.set(tx, False)


class AddProposal(SurfaceProposal):
    """Add the git repository at url. HQ works out its setup and checks, and asks the owner for
    access if it is private. first_task: what the owner wants done there; it comes back to your
    inbox once the surface is ready."""

    called = "surface"
    button = "surface-add-yes"
    url: str
    name: str = ""
    first_task: str = Field("", max_length=VALUE_CHARACTERS)

    def wish(self, tx: Tx) -> Wish:
        location = chat_address(tx, self.url)
        return Wish(
            errand=Errand.ADD,
            goal_id=self.goal_id,
            name=self.name or name_in(location),
            location=location,
            first_task=self.first_task,
        )


class NewProposal(SurfaceProposal):
    """Start an empty repository that HQ keeps. toolchains: a list such as ["node 22"] or
    ["python", "uv"]. first_task: what the owner wants built; it comes back to your inbox once the
    surface is ready."""

    called = "new_project"
    button = "surface-new-yes"
    name: str
    toolchains: list[str] = Field(default_factory=list)
    first_task: str = Field("", max_length=VALUE_CHARACTERS)

    def wish(self, tx: Tx) -> Wish:
        return Wish(
            errand=Errand.NEW,
            goal_id=self.goal_id,
            name=self.name,
            toolchains=Recipe(toolchains=tuple(self.toolchains)).toolchains,
            first_task=self.first_task,
        )


class PublishProposal(SurfaceProposal):
    """Move a project that HQ keeps to url, an empty repository on the owner's forge. For a copy
    of its files, the owner sends /surface archive NAME."""

    called = "publish"
    button = "surface-publish-yes"
    surface: str
    url: str

    def wish(self, tx: Tx) -> Wish:
        location = chat_address(tx, self.url)
        return Wish(
            errand=Errand.PUBLISH, goal_id=self.goal_id, name=self.surface, location=location
        )
