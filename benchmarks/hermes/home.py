"""A Hermes with a home of its own. Its defaults hold, but for those that reach other hosts."""

import json
import subprocess
import time
from contextlib import contextmanager

import psutil

from benchmarks.hermes import VERSION
from benchmarks.hermes.standins import MODEL, Chat, Completions
from tests.host.processes import until
from tests.standins.telegram import OWNER, TOKEN

CONTEXT_TOKENS = 200_000
OFFLINE = {
    "model_catalog": {"enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
}
# With no spare address for Telegram, Hermes asks public resolvers for some, and it refuses a local
# one. This one is reserved for documentation (RFC 6676), and `env` switches its use off.
SPARE_ADDRESS = "233.252.0.1"


class Hermes:
    def __init__(self, environment, folder, **settings):
        self.chat, self.model, self.folder = Chat(), Completions(), folder
        self.env = {
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "PATH": f"{environment}/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_ALLOWED_USERS": str(OWNER),
            "TELEGRAM_HOME_CHANNEL": str(OWNER),
            "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": "1",
        }
        model = {"provider": "custom", "base_url": self.model.url, "api_key": "dummy"}
        shared = OFFLINE | {"model": model | {"default": MODEL, "context_length": CONTEXT_TOKENS}}
        bot_api = {"base_url": f"{self.chat.url}/bot", "fallback_ips": [SPARE_ADDRESS]}
        platforms = {"platforms": {"telegram": {"enabled": True, "extra": bot_api}}}
        _lay_profile(folder / ".hermes", shared | platforms | settings)
        _lay_profile(folder / ".hermes/profiles/worker", shared)

    def close(self):
        self.chat.close()
        self.model.close()

    def run(self, *command):
        return subprocess.check_output(
            command, env=self.env, cwd=self.folder, stdin=subprocess.DEVNULL, text=True
        )

    @contextmanager
    def gateway(self):
        """Yields its process once it polls for messages."""
        self.chat.calls.clear()
        with (log := self.folder / "gateway.log").open("w") as output:
            process = psutil.Popen(
                ["hermes", "gateway", "run"], env=self.env, cwd=self.folder,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output,
            )  # fmt: skip
        try:
            until(lambda: any(method == "getUpdates" for method, _ in self.chat.calls))
            yield process
        except Exception as failure:
            failure.add_note(log.read_text()[-3000:])
            raise
        finally:
            process.terminate()
            process.wait(60)


def _lay_profile(folder, config):
    """Three look-ups cannot be switched off, but each is skipped while its cache is fresh."""
    files = {
        "config.yaml": config,
        ".update_check": {"ts": time.time(), "ver": VERSION, "rev": None, "behind": 0},
        "models_dev_cache.json": {"nobody": {"models": {}}},
        "cache/openrouter_model_metadata.json": {"nobody": {"context_length": CONTEXT_TOKENS}},
    }
    (folder / "cache").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
