"""Which hosts a role may reach through HQ's tools. Where that is open, the owner is asked."""

from dataclasses import replace

from hq_core.base.errors import Refused
from hq_core.model.tasks import Task
from hq_core.rules.team.sites import (
    SEARCH,
    Verdict,
    Visit,
    ask_about,
    has_open_web,
    open_site_question,
    verdict_on,
    without_www,
    wrote_site,
)
from workers.agents.owner_wait import wait_for_owner
from workers.agents.toolbox import RoleContext
from workers.network.reach import Reach
from workers.web.address import Address


async def permit_search(context: RoleContext, query: str, why: str) -> None:
    if not has_open_web(context.role, context.run):
        await _verdict(context, Visit(SEARCH, query), why)


class Trip:
    """One address, and those to which it redirects."""

    def __init__(self, context: RoleContext, why: str) -> None:
        self._context, self._why = context, why
        # The role's own hosts, and the surface's with its package registries.
        hosts = context.workshop.setup_reach.hosts.union(context.role.hosts)
        self._reach = Reach(hosts, public=has_open_web(context.role, context.run))

    async def permit(self, address: Address, previous: Address | None) -> Reach:
        reach = self._reach
        if reach.names(address.host, address.port):
            return reach
        if address.is_private:
            self._refuse_needless_question(address, previous)
        # A role that can post anywhere gets nothing private, whoever wrote the address.
        if reach.public:
            return reach
        if previous and without_www(previous.site) == without_www(address.site):
            verdict = Verdict.ALLOWED
        else:
            visit = Visit(address.site, address.url, address.is_private)
            why = f"{previous.site} redirects here" if previous else self._why
            verdict = await _verdict(self._context, visit, why)
        # A name that the owner only tapped for stays public, as its holder can point it anywhere.
        if verdict is Verdict.WRITTEN or address.is_private:
            self._reach = replace(reach, hosts=reach.hosts | address.with_ports)
        else:
            self._reach = replace(reach, sites=reach.sites | address.with_ports)
        return self._reach

    def _refuse_needless_question(self, address: Address, previous: Address | None) -> None:
        if previous:
            raise Refused(f"{previous.url} redirects to a private address, {address.site}.")
        try:
            # Some addresses stay closed though the owner names them. Nothing is looked up here.
            spelt = "127.0.0.1" if address.host == "localhost" else address.host
            Reach(address.with_ports).addresses(address.host, address.port, lambda _: [spelt])
        except Refused:
            raise Refused(f"{address.site} is a private address, which nobody may reach.") from None
        if self._reach.public:
            raise Refused(
                f"{address.site} is a private address. With the open web you reach none, even if "
                "the owner writes it or says yes. If the task needs it, `ask` the producer to "
                "hand the task over to a role without the open web."
            )


async def _verdict(context: RoleContext, visit: Visit, why: str) -> Verdict:
    def settled() -> Verdict | None:
        with context.job.db.read() as tx:
            task = tx.get_one(Task, context.run.task_id)
            if (verdict := verdict_on(tx, task, visit)) or open_site_question(tx, task):
                return verdict
            if visit.site.partition(":")[0] == "localhost" and not wrote_site(tx, task, visit):
                raise Refused(
                    "localhost would be HQ's machine. Reach a server of your own with curl."
                )
        with context.working(wake=True) as (tx, _, task):
            ask_about(tx, task, visit, why)
        return None

    if (verdict := await wait_for_owner(settled)) is Verdict.REFUSED:
        raise Refused(f"The owner said no to {visit.site}. Go on without it, and say so.")
    return verdict
