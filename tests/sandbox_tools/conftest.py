import asyncio
from contextlib import suppress

import psutil
import pytest

from hq_core.base.errors import Refused
from workers.base.tool import Reply
from workers.sandbox.box import WORKSPACE, Box, Mount
from workers.sandbox_tools.shell import Shell
from workers.sandbox_tools.tools import SANDBOX_TOOLS


class Agent:
    """Calls the tools as a model would, in a real sandbox."""

    def __init__(self, folder, runner):
        self.folder, self.wait = folder, runner.run
        self.workspace = folder / "work space"
        self.workspace.mkdir()
        self._earlier = set(psutil.Process().children())
        self.use(Box((Mount(self.workspace, WORKSPACE, writable=True),)))

    def use(self, box):
        self.box, self.shell = box, Shell(box, self.folder / "scratch" / "shell")

    async def call(self, tool, /, **arguments):
        try:
            return await SANDBOX_TOOLS[tool].parse(arguments).run(self.shell)
        except Refused as refusal:
            return Reply(str(refusal), failed=True)

    def __call__(self, tool, /, **arguments):
        return self.wait(self.call(tool, **arguments))

    def gets(self, tool, /, **arguments):
        reply = self(tool, **arguments)
        assert not reply.failed, reply.text
        return reply.text

    def is_refused(self, tool, /, **arguments):
        reply = self(tool, **arguments)
        assert reply.failed, reply.text
        return reply.text

    def bash(self, command):
        return self.gets("Bash", command=command)

    def has(self, files):
        for name, content in files.items():
            path = self.workspace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def file(self, name):
        return (self.workspace / name).read_bytes()

    async def until(self, condition):
        while not condition():
            await asyncio.sleep(0.01)

    def processes(self):
        """Those started since the test began, as the host sees them."""
        own = set(psutil.Process().children()) - self._earlier
        found = list(own)
        for process in own:
            with suppress(psutil.Error):
                found += process.children(recursive=True)
        return found

    def running(self, name):
        """The last argument of each live process of that name."""
        found = []
        for process in self.processes():
            with suppress(psutil.Error, IndexError):
                if process.name() == name:
                    found.append(process.cmdline()[-1])
        return sorted(found)

    def leaves_a_server(self):
        self.bash("sleep 900 &")
        self.wait(self.until(lambda: self.running("sleep")))


@pytest.fixture
def agent(tmp_path):
    with asyncio.Runner() as runner:
        agent = Agent(tmp_path, runner)
        yield agent
        agent.wait(agent.shell.close())
