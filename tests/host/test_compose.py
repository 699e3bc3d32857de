import re
import tomllib
from pathlib import Path

import yaml

import hq_admin.commands.up  # noqa: F401
from hq_admin.commands import hq
from hq_core.base.settings import Settings

ROOT = Path(__file__).parents[2]
TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


def test_no_secret_has_a_default():
    forms = re.findall(r"\$\{HQ_\w*(?:PASSWORD|TOKEN|KEY)(:\?|[^}$]*)", TEXT)
    assert set(forms) == {":?", ":-"}


def test_every_setting_reaches_a_service_and_the_dispatcher_gets_what_it_decides_by():
    passed = {name for service in SERVICES.values() for name in service["environment"]}
    left_out = {name for name in Settings.model_fields if f"HQ_{name.upper()}" not in passed}
    assert left_out == {"home", "dashboard_port"}
    needed = {"HQ_MODEL_API", "HQ_ROLE_MODEL", "HQ_BACKUPS_KEPT", "HQ_MONITOR_URL"}
    assert needed <= set(SERVICES["dispatcher"]["environment"])


def test_the_proxy_reaches_each_service_that_goes_out_and_each_build():
    names = {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
    for name in ("bot", "dispatcher", "worker"):
        assert names <= set(SERVICES[name]["environment"])
    assert all(set(s["build"]["args"]) == names for s in SERVICES.values() if "build" in s)


def test_only_workers_get_the_owners_secrets():
    files = {n: [f["path"] for f in s["env_file"]] for n, s in SERVICES.items() if "env_file" in s}
    assert files == {"dispatcher": [".env.providers"], "worker": [".env.providers", ".env.secrets"]}


def test_the_bot_and_workers_share_a_vault_key_that_outlasts_their_containers():
    keys = {name: s["environment"].get("HQ_VAULT_KEY") for name, s in SERVICES.items()}
    assert {name for name in keys if keys[name]} == {"bot", "worker", "dashboard"}
    assert keys["bot"] == keys["worker"] == keys["dashboard"] and ":?" in keys["bot"]


def test_the_image_is_sent_each_file_that_its_build_reads():
    sent = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    packages = [*wheel["packages"], *wheel["force-include"]]
    named = re.findall(r"/src/(\S+)", (ROOT / "Dockerfile").read_text())
    assert set(sent) == {
        "pyproject.toml",
        "hatch_build.py",
        project["project"]["readme"],
        *packages,
        *named,
    }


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
        hq.commands[name].make_context(name, arguments, hq.make_context("hq", [name]))
