from tests.host.admin import Admin


def test_the_demo_catches_a_false_green_and_touches_nothing_of_the_users(tmp_path):
    admin = Admin(tmp_path, HQ_DATABASE_URL="postgresql://127.0.0.1:1/theirs", COLUMNS="200")
    done = admin.run("demo", TMPDIR=str(tmp_path))
    assert done.returncode == 0, done.stderr
    story = ["scripted", "All tests pass.", "checks failed", "cannot be accepted", "returned"]
    story += ["checks passed", "1 check passed", "merged", '+    number = number.replace(" ", "")']
    places = [done.stdout.index(part) for part in story]
    assert places == sorted(places)
    assert not admin.home.exists() and not list(tmp_path.glob("hq-demo-*"))
