import re
from pathlib import Path

import yaml

import hq_admin.commands.up  # noqa: F401
from hq_admin.cli import hq

TEXT = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


def test_no_secret_has_a_default():
    forms = re.findall(r"\$\{HQ_\w*(?:PASSWORD|TOKEN|KEY)(..)", TEXT)
    assert set(forms) == {":?"}


def test_only_the_dashboard_is_published_and_only_on_loopback():
    [(name, port)] = [(name, p) for name, s in SERVICES.items() for p in s.get("ports", [])]
    assert name == "dashboard" and port.startswith("127.0.0.1:")


def test_only_workers_get_the_model_key_and_the_security_options():
    assert [n for n, s in SERVICES.items() if "HQ_MODEL_KEY" in s["environment"]] == ["worker"]
    assert [n for n, s in SERVICES.items() if "security_opt" in s] == ["worker"]


def test_hq_takes_each_command_and_health_check():
    lines = [service["command"] for service in SERVICES.values()]
    lines += [s["healthcheck"]["test"][1:] for name, s in SERVICES.items() if name != "migrate"]
    ours = [line[1:] for line in lines if line[0] == "hq"]
    assert len(ours) == 9
    for name, *arguments in ours:
        hq.commands[name].make_context(name, arguments)
