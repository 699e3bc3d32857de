"""A run keeps its connection to a server, so the server keeps its state."""

import asyncio
from contextlib import aclosing

import pytest

from hq_core.base.errors import Unavailable
from hq_core.base.settings import load_settings
from hq_core.model.delivery import Operation
from hq_core.model.jobs import Job
from tests.host.processes import until, working_in
from tests.roles.shelf import role_of
from tests.standins.model import FIX, bash, hq
from workers.agents import mcp_calls
from workers.agents.handouts import Handouts
from workers.agents.toolbox import RoleContext
from workers.base.job_context import JobContext
from workers.mcp import client
from workers.mcp.link import ServerFault
from workers.mcp.servers import OpenServers, link_to

FIND, CREATE = (hq("mcp_call", tool=f"crm.{name}") for name in ("find", "create"))


def test_a_tapped_call_shares_the_connection_which_ends_with_the_run(crew, crm, tmp_path):
    crm.add()
    heard = []

    def coder(talk):
        for call in (FIND, CREATE, FIND):
            heard.append((yield call))
        yield bash(FIX)
        yield hq("submit", summary="Done.")

    crew.model.role = coder
    crew.specify()
    crew.await_button("Run it")
    crew.tap("Run it")
    crew.await_button()
    assert all(f"Made as no. {41 + n}." in heard[n] for n in range(3))
    assert not working_in(tmp_path / "home/mcp")


def test_a_run_that_is_stopped_in_a_tapped_call_still_records_its_outcome(scene, crm, tmp_path):
    crm.add()
    crm.plan(tools_call="await a file")
    run = scene.start(scene.specify())
    with scene.db.read() as tx:
        job = JobContext(scene.db, load_settings(), tx.get_one(Job, run.job_id), tmp_path)
    context = RoleContext(job, run, role_of(scene), Handouts(tmp_path / "files"), None, "")

    async def stop_in_the_call():
        calling = asyncio.create_task(mcp_calls.call(context, "crm.create", {}))
        await asyncio.to_thread(until, lambda: "Run it" in scene.buttons())
        scene.tap("Run it")
        await asyncio.to_thread(until, crm.calls)
        calling.cancel()
        (tmp_path / "go").touch()
        await asyncio.wait([calling])
        await context.servers.aclose()

    asyncio.run(stop_in_the_call())
    with scene.db.read() as tx:
        assert tx.get_one(Operation, 1).stage == "done"


def test_a_new_key_or_a_fault_connects_anew(scene, crm, tmp_path, monkeypatch):
    monkeypatch.setenv("HQ_SECRET_CRM", "the first key")
    crm.add("--secret", "CRM")

    async def work():
        async with aclosing(OpenServers(scene.db, load_settings())) as servers:

            async def number():
                return (await servers.read("crm", "find", {})).text[-3:-1]

            assert sorted(await asyncio.gather(number(), number())) == ["41", "42"]
            monkeypatch.setenv("HQ_SECRET_CRM", "the second key")
            assert await number() == "41"
            crm.plan(tools_call="die")
            (server,) = working_in(tmp_path / "home/mcp")
            server.kill()
            with pytest.raises(ServerFault, match="exit 3"):
                await number()
            crm.plan()
            assert await number() == "41"

    asyncio.run(work())
    assert not working_in(tmp_path / "home/mcp")


def test_an_outage_inside_a_connection_does_not_outlast_itself(scene, crm, monkeypatch):
    crm.add()

    def fail(*_):
        raise Unavailable("Postgres failed, so the sign-in could not be read.")

    async def work():
        async with aclosing(OpenServers(scene.db, load_settings())) as servers:
            with monkeypatch.context() as away, pytest.raises(Unavailable):
                away.setattr(client, "answer_from", fail)
                await servers.read("crm", "find", {})
            return await servers.read("crm", "find", {})

    assert "no. 41" in asyncio.run(work()).text


def test_the_request_after_a_cancelled_one_keeps_its_time_limit(scene, crm, tmp_path):
    crm.add()
    crm.plan(tools_call="await a file")

    async def work():
        async with aclosing(client.Session(link_to(scene.db, load_settings(), "crm")[1])) as kept:
            cancelled = asyncio.create_task(kept.call("find", {}))
            await asyncio.to_thread(until, crm.calls)
            cancelled.cancel()

            async def deadline(_):
                return kept._watch.scope.deadline

            following = asyncio.create_task(kept._request(deadline))
            await asyncio.sleep(0)
            (tmp_path / "go").touch()
            return await following

    assert asyncio.run(work()) < float("inf")


def test_a_server_over_http_keeps_its_session(scene, cli, everything_url):
    cli("mcp", "add", "all", everything_url)
    cli("mcp", "set", "all", "reading", "toggle-simulated-logging")

    async def toggle_twice():
        async with aclosing(OpenServers(scene.db, load_settings())) as servers:
            return [await servers.read("all", "toggle-simulated-logging", {}) for _ in range(2)]

    assert [each.text.split()[0] for each in asyncio.run(toggle_twice())] == ["Started", "Stopped"]
