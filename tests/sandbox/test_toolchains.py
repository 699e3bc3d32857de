import subprocess
import sys
from datetime import timedelta

import platformdirs
import pytest

from workers.sandbox import box
from workers.sandbox.host import inspect_host
from workers.sandbox.secrets import private_in

SECRET = "canary"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(platformdirs.user_cache_path()))
    monkeypatch.setenv("HOME", str(tmp_path / "my home"))
    return tmp_path / "my home"


@pytest.fixture
def inside(home, monkeypatch):
    def run(folders, script):
        found = inspect_host({"PATH": ":".join(map(str, folders))}, home / ".local/share/hq")
        monkeypatch.setattr(box, "host", lambda: found)
        return box.Box().run(script, str(home), timeout=timedelta(minutes=1)).output

    return run


def lay(home, files):
    for path, text in files.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
        (home / path).chmod(0o755)


def test_toolchains_under_home_run_and_what_lies_beside_them_is_unseen(home, inside):
    node = ".nvm/versions/node/v22"
    lay(
        home,
        {
            ".pyenv/shims/snake": f"#!/bin/sh\nexec '{home}/.pyenv/versions/3/bin/snake'",
            ".pyenv/versions/3/bin/snake": "#!/bin/sh\necho pyenv",
            ".cargo/bin/rustup": '#!/bin/sh\ncat "$RUSTUP_HOME/toolchains/stable"',
            ".rustup/toolchains/stable": "rustup\n",
            f"{node}/bin/nvm-node": f"#!/bin/sh\ncat '{home}/{node}/lib/node_modules/a'",
            f"{node}/lib/node_modules/a": "nvm\n",
            "projects/tool/run.sh": "#!/bin/sh\necho linked",
            ".local/bin/own": "#!/bin/sh\necho local",
        },
    )
    (home / ".local/bin/linked").symlink_to("../../projects/tool/run.sh")
    secrets = (
        ".cargo/credentials.toml", ".npmrc", ".ssh/id_ed25519", f"{node}/etc/npmrc",
        ".pyenv/versions/3/pip.conf", ".pyenv/versions/3/etc/npmrc", ".local/bin/.env",
        ".local/share/hq/hq.env", ".local/share/keyrings/login", "projects/tool/notes",
    )  # fmt: skip
    lay(home, dict.fromkeys(secrets, SECRET))
    folders = [home / f for f in (".pyenv/shims", ".cargo/bin", f"{node}/bin", ".local/bin")]
    script = f'snake; rustup; nvm-node; own; linked; grep -r {SECRET} "$1"; touch "$1"/.cargo/bin/x'
    *said, refusal = inside(folders, script).splitlines()
    assert said == ["pyenv", "rustup", "nvm", "local", "linked"]
    assert "Read-only" in refusal


@pytest.mark.parametrize("entry", ["", "..", ".local", ".local/share/hq", "link"])
def test_a_private_folder_on_path_is_not_shown(home, inside, entry):
    lay(home, dict.fromkeys(("diary", ".local/share/hq/dump"), SECRET))
    (home / "link").symlink_to(home)
    assert inside([home / entry], f'grep -Rs {SECRET} "$1"; echo looked') == "looked\n"


def test_a_venv_brings_its_base_interpreter_and_not_its_project(home, inside):
    venv = home / "shop/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    lay(home, {"shop/settings.py": SECRET, "shop/.venv/pip.conf": SECRET})
    script = f'python -c "import ssl, sys; print(sys.prefix)"; grep -r {SECRET} "$1"'
    assert inside([venv / "bin"], script) == f"{venv}\n"


def test_pyenv_does_not_try_to_write_its_shims_after_pip(home, inside):
    hook = ".pyenv/pyenv.d/exec/pip-rehash/pip"
    lay(home, {hook: "", ".pyenv/shims/pip": f"#!/bin/sh\ntest -x '{home}/{hook}' || echo skipped"})
    assert inside([home / ".pyenv/shims"], "pip") == "skipped\n"


def test_a_link_loop_or_a_file_on_path_is_passed_over(home, inside):
    lay(home, {"bin/tool": "#!/bin/sh\necho ran"})
    (home / "bin/loop").symlink_to("loop")
    assert inside([home / "gone", home / "bin/tool", ".", home / "bin"], "tool") == "ran\n"


def test_a_key_among_the_certificates_counts_as_private(tmp_path):
    lay(tmp_path, {"ca.pem": "public", "server.pem": SECRET})
    (tmp_path / "server.pem").chmod(0o600)
    assert private_in(tmp_path) == [tmp_path / "server.pem"]
