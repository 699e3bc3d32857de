"""The web, for roles. Its libraries are loaded at the first call."""

import asyncio
import hashlib
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator

from hq_core.base.errors import Refused
from hq_core.base.limits import WEB_QUERY_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.team import Run
from hq_core.records.tasks.opened_pages import FETCHED
from hq_core.records.tasks.records import record
from hq_core.records.team.roles import Role
from workers.agents.handouts import FILES
from workers.agents.toolbox import AsyncTool, RoleContext, RoleTool
from workers.base.tool import Reply
from workers.sandbox_tools.shell import Shell


class _WebTool(AsyncTool):
    # Models that know other tools of these names add a `prompt` or a count, which change nothing.
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)
    only_reads = True

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return cls.called in role.web_tools


class WebSearch(RoleTool, _WebTool):
    """Search the web. why: for the owner, who may be asked to allow it."""

    query: str = Field(min_length=1, max_length=WEB_QUERY_CHARACTERS)
    why: str | None = None

    @field_validator("query", mode="before")
    @classmethod
    def _as_shown(cls, query: Any) -> Any:
        """What the owner cannot see in their line must not go out either."""
        if not isinstance(query, str):
            return query
        return "".join(filter(str.isprintable, " ".join(query.split())))

    async def reply(self, context: RoleContext, shell: Shell) -> Reply:
        from workers.agents.web_permission import permit_search
        from workers.web.search import search

        await permit_search(context, self.query, self.why or "")
        await asyncio.to_thread(_note, context, "searched the web", self.query)
        results = await search(self.query, context.job.settings, context.job.scratch)
        return Reply(render("web_results.md", results=results).replace("\0", ""))


class WebFetch(RoleTool, _WebTool):
    """Read a web page or PDF. why: for the owner, who may be asked to allow the site."""

    url: str
    page: int | None = Field(None, ge=0)
    why: str | None = None

    async def reply(self, context: RoleContext, shell: Shell) -> Reply:
        from workers.web.address import parse_address
        from workers.web.fetch import pages_of

        url, page = parse_address(self.url).url, self.page or 1
        name = f"web/{hashlib.sha256(url.encode()).hexdigest()[:10]}"
        kept = context.handouts.folder / f"{name}.md"
        # Later pages come from the same copy as the first, so that they fit together.
        if page == 1 or not kept.exists():
            context.handouts.put(f"{name}.md", (await self._text(context, url, name)).encode())
        pages = pages_of(kept.read_bytes().decode())
        if page > len(pages):
            raise Refused(f"There is no page {page}: the last is {len(pages)}.")
        place = {"page": page, "pages": len(pages), "path": f"{FILES}/{name}.md"}
        return Reply(render("web_page.md", text=pages[page - 1].rstrip(), **place))

    async def _text(self, context: RoleContext, url: str, name: str) -> str:
        from workers.agents.web_permission import Trip
        from workers.network.reach import Reach
        from workers.web.address import Address, parse_address
        from workers.web.fetch import fetch

        trip = Trip(context, self.why or "")

        async def permit(address: Address, previous: Address | None) -> Reach:
            reach = await trip.permit(address, previous)
            await asyncio.to_thread(_note, context, FETCHED, address.url)
            return reach

        last, fetched = await fetch(parse_address(url), permit, context.job.scratch)
        lines = [f"Address: {last.url}"]
        if fetched.file:
            ending = PurePosixPath(urlsplit(last.url).path).suffix[:10]
            path = context.handouts.put(f"{name}-file{ending}", fetched.file)
            lines += [f"File: {path}, {len(fetched.file):,} bytes"]
        text = fetched.text or ("" if fetched.file else "[It is empty.]")
        return "\n".join([*lines, text.replace("\0", "")])


def _note(context: RoleContext, what: str, detail: str) -> None:
    """Before it is sent, so that the history has all that went out."""
    with context.working() as (tx, run, task):
        record(tx, task, run.actor, what, detail)
