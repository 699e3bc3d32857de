"""Skills from a git repository, and a skill that the producer has written down."""

import json
import re

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.limits import PROPOSED_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.skills import Skill
from hq_core.records.chat.language import VALUE_CHARACTERS, phrase
from hq_core.records.chat.proposals import dry_run, quoted, whole
from hq_core.records.delivery.addresses import chat_address
from hq_core.records.team.brief import Names
from hq_core.records.team.front_matter import parse_page
from hq_core.rules.proposals.roles import ForRoles
from hq_core.rules.skills.library import (
    put_skill,
    require_same_source,
    require_skill_lists_fit,
    store_files,
)
from hq_core.rules.skills.skill_files import SKILL_FILE, Found, parse_skill

FROM_CHAT = "the chat"

_FOLDER_PAGE = re.compile(r"https://github\.com/[\w.-]+/[\w.-]+/(tree|blob)/[\w./-]+", re.ASCII)


class SkillProposal(ForRoles):
    """Install or update skills from a git repository: url, or the page of a folder on GitHub.
    only: the folders' names, if not all. roles: who gets them. To give a role a skill that is
    installed, change the `role`."""

    called = "skill"
    button = "skill-yes"
    url: str = Field(max_length=VALUE_CHARACTERS)
    only: Names = ()

    def location(self, tx: Tx) -> str:
        """Never a path, which would open the host's files."""
        address, _, ref = self.url.strip().partition("#")
        if address.lower().startswith(("/", "~", ".", "file:")):
            raise Refused("A folder on the host takes the terminal: `hq skill add FOLDER`.")
        if not _FOLDER_PAGE.fullmatch(address):
            address = chat_address(tx, address)
        return f"{address}#{ref}" if re.fullmatch(r"\w[\w./-]*", ref) else address

    def shown(self, tx: Tx, goal: Goal) -> str:
        lines = [phrase(tx, "skill-proposal", url=self.location(tx))]
        if self.only:
            lines.append(f"{phrase(tx, 'skill-only')} {whole(', '.join(self.only))}")
        return "\n".join([*lines, self.roles_line(tx, "skills", ["any"])])

    def installed(self, tx: Tx, settings: Settings, names: list[str]) -> str:
        self.give(tx, settings, "skills", names)
        return phrase(tx, "skill-added", names=", ".join(names))


class WrittenSkillProposal(ForRoles):
    """Keep a way of working as a skill, or rewrite one. name: Latin letters and hyphens.
    description: when to use it. text: the whole instructions. roles: who gets it. The owner can
    also call it as /name."""

    called = "new_skill"
    button = "skill-yes"
    name: str
    description: str = Field(min_length=1, max_length=VALUE_CHARACTERS)
    text: str = Field(min_length=1, max_length=PROPOSED_CHARACTERS)

    def shown(self, tx: Tx, goal: Goal) -> str:
        name = self._skill().name
        if known := tx.get(Skill, name):
            require_same_source(f"The skill {name}", known.source, FROM_CHAT)
        key = "skill-rewrite-proposal" if known else "skill-new-proposal"
        heading = phrase(tx, key, name=name, description=self.description)
        return "\n".join([heading, quoted(self.text), self.roles_line(tx, "skills", [name])])

    def prepare(self, tx: Tx, settings: Settings, goal: Goal) -> None:
        with dry_run(tx):
            self.finish(tx, settings, goal)

    def finish(self, tx: Tx, settings: Settings, goal: Goal) -> str:
        found = self._skill()
        put_skill(tx, found, store_files(tx, found), FROM_CHAT, found.digest)
        require_skill_lists_fit(tx, settings, {found.name})
        self.give(tx, settings, "skills", [found.name])
        return phrase(tx, "skill-added", names=found.name)

    def _skill(self) -> Found:
        front = {"name": self.name, "description": " ".join(self.description.split())}
        lines = "".join(f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in front.items())
        text = f"---\n{lines}---\n{self.text.strip()}\n"
        return parse_skill(parse_page(text, SKILL_FILE), "", {SKILL_FILE: text.encode()}, [])
