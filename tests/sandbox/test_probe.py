import shlex
from pathlib import Path

import pytest

from hq_core.base.errors import HQError
from workers.sandbox import box, probe

BUBBLEWRAP = Path("/home/o'neil/my cache/bwrap")


def host_with(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)
    return root


@pytest.mark.parametrize(
    ("path", "text", "fix"),
    [
        ("proc/sys/kernel/unprivileged_userns_clone", "0\n", "unprivileged_userns_clone=1"),
        ("proc/sys/user/max_user_namespaces", "0\n", "user.max_user_namespaces=16384"),
        (".dockerenv", "", "--security-opt systempaths=unconfined"),
    ],
)
def test_each_prohibition_has_its_command(tmp_path, path, text, fix):
    assert fix in probe.remedy(BUBBLEWRAP, host_with(tmp_path, path, text)).splitlines()[-1]


def test_the_apparmor_profile_names_the_bubblewrap_in_use(tmp_path):
    root = host_with(tmp_path, "proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n")
    words = shlex.split(probe.remedy(BUBBLEWRAP, root).splitlines()[-1])
    assert words[1].endswith(f'"{BUBBLEWRAP}" flags=(unconfined) {{ userns, }}')
    assert words[-3:-1] == ["apparmor_parser", "-r"]


def test_a_refusal_gives_its_cause_and_the_fix(tmp_path, monkeypatch):
    probe.require_sandbox()
    refusing = host_with(tmp_path, "bwrap", "#!/bin/sh\necho 'bwrap: not permitted'; exit 1")
    (refusing / "bwrap").chmod(0o755)
    monkeypatch.setattr(box, "program", lambda *_: refusing / "bwrap")
    monkeypatch.setattr(probe, "remedy", lambda *_: "The fix.")
    with pytest.raises(HQError, match=r"\(bwrap: not permitted\), .* The fix\.$"):
        probe.require_sandbox()
