import random
import string

from workers.git.secret_scan import find_secrets


def made_up_token(seed):
    return "ghp_" + "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=36))


def test_a_secret_is_found_however_its_file_is_saved_or_named(shop, tmp_path):
    encodings = {
        "notepad.txt": "utf-16",
        "marked.ini": "utf-8-sig",
        ".env": "cp1251",
        "package-lock.json": "utf-8",
        "node_modules/a/index.js": "utf-8",
        "logo.svg": "utf-8",
        "go.sum": "utf-8",
    }
    clone = shop.clone()
    for name, encoding in encodings.items():
        (clone.path / name).parent.mkdir(parents=True, exist_ok=True)
        (clone.path / name).write_text(f"# ключ\r\nkey = {made_up_token(name)}\r\n", encoding)
    (clone.path / "plain.py").write_text('password = "example"\n')
    with shop.bench(clone.snapshot(f"Use {made_up_token(1)}")) as bench:
        found = find_secrets(bench, tmp_path, f"With {made_up_token(2)}")
    texts = {"the commit messages", "the task's title or outcome"}
    assert {secret.path for secret in found} == {*encodings, *texts}
