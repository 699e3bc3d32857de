"""A goal's purpose, memory, briefs and skills as files, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.exchange.files import GOAL_FILE, read_json
from hq_core.exchange.records import Note
from hq_core.exchange.report import Report
from hq_core.exchange.shared_files import bring_shared
from hq_core.model.actors import OWNER
from hq_core.model.goals import Goal
from hq_core.records.skills.skill_list import listed_skills
from hq_core.records.team.brief import Brief, as_file, parse_brief
from hq_core.records.team.front_matter import read_page
from hq_core.records.team.versions import current_versions, version_of
from hq_core.rules.goals.memory import notes_of, remember
from hq_core.rules.team.edit_roles import save_role
from hq_core.rules.team.rules import add_owners_rule

NOT_READ = {
    "registry.csv": "the runs and their costs",
    "archive": "the runs' transcripts",
    "sources.json": "the sources",
    "events.jsonl": "the sources' events",
    "files": "the tasks' files and work",
}


class Summary(BaseModel):
    name: str
    purpose: str
    memory: list[str]
    rules: dict[str, list[str]]  # of each role that the owner has added or changed


def team_files(tx: Tx, goal: Goal) -> Iterator[tuple[list[str], list[bytes]]]:
    roles = [each for each in current_versions(tx, goal.id) if not each.retired]
    summary = Summary(
        name=goal.name,
        purpose=goal.purpose,
        memory=[note.text for note in notes_of(tx, goal.id)],
        rules={r.name: [rule["text"] for rule in r.rules] for r in roles if r.version},
    )
    yield [GOAL_FILE], [summary.model_dump_json(indent=2).encode(), b"\n"]
    for role in roles:
        yield ["briefs", f"{role.name}.md"], [as_file(Brief.model_validate(role.brief)).encode()]
    for skill in listed_skills(tx, sorted({name for r in roles for name in r.brief["skills"]})):
        for path, blob in skill.files.items():
            yield ["skills", skill.name, *path.split("/")], [load_blob(tx, blob)]


@dataclass(frozen=True)
class Team:
    folder: Path
    summary: Summary
    briefs: dict[str, Brief]

    @classmethod
    def read(cls, folder: Path) -> Self:
        summary = read_json(folder / GOAL_FILE, Summary)
        pages = sorted((folder / "briefs").glob("*.md"))
        briefs = {path.stem: parse_brief(read_page(path)) for path in pages}
        return cls(folder, summary, briefs)

    def bring(self, settings: Settings, tx: Tx, goal: Goal, report: Report) -> None:
        """Nothing that the owner has set here is replaced. Needs the write lock."""
        goal.purpose = goal.purpose or self.summary.purpose
        for text in self.summary.memory:
            with report.leaving_out_refused(tx, "memory"):
                remember(tx, goal.id, OWNER, text)
        for name, brief in self.briefs.items():
            with report.leaving_out_refused(tx, f"briefs/{name}.md"):
                self._bring_role(tx, settings, goal, name, brief, report)
        bring_shared(tx, self.folder, goal, report)
        for name in (name for name in NOT_READ if (self.folder / name).exists()):
            report.left_out.append(Note("it is only for reading", name, NOT_READ[name]))

    def _bring_role(
        self, tx: Tx, settings: Settings, goal: Goal, name: str, brief: Brief, report: Report
    ) -> None:
        here = version_of(tx, goal.id, name)
        if here is None or Brief.model_validate(here.brief) != brief:
            if here and here.version:
                raise Refused(f"{name} was changed here: replace it with `hq role edit`.")
            here = save_role(tx, settings, goal.id, name, brief)
            report.notes.append(Note("a role, taken with its tools and hosts", name, brief.lens))
        known = {rule["text"].casefold() for rule in here.rules}
        for text in self.summary.rules.get(name, ()):
            if text.casefold() not in known:
                add_owners_rule(tx, goal.id, name, text)
