from hq_admin.trial.history import candidates
from hq_admin.trial.new_names import unknowable_name
from hq_admin.trial.stage import passed_on
from hq_core.base.settings import Settings
from hq_core.base.storage.preferences import ONLY_TRUSTED_COMMIT
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import find_surface, note_setup
from hq_core.records.delivery.work import Work
from workers.git.mirror import Mirror
from workers.workspace.workshop import Workshop


def test_a_candidate_changes_code_and_tests_and_keeps_its_whole_message(past):
    parent, message = past.git("rev-parse", "HEAD"), "Верни деньги\n\nAll of it.\n\nFixes #4"
    wanted = past.change(message, {"a b\n.conf": "on\n", "test_it.sh": "true\n"})
    past.git("commit", "--allow-empty", "-qm", "Nothing")
    past.change("Only prose", {"README.md": "Hello\n", "test_more.sh": "true\n"})
    past.change("Only a bump", {"requirements.txt": "six\n", "test_six.sh": "true\n"})
    past.change("Only code", {"pay.conf": "card = accepted\n"})
    past.change("Too wide", {f"{n}.conf": "" for n in range(30)} | {"test_wide.sh": ""})
    newest = past.feature("coupons")
    past.git("commit", "--allow-empty", "-qm", "Nothing again")
    mirror = Mirror(past.folder / "mirror", str(past.shop), "main")
    first, second = candidates(mirror, mirror.fetch(), PathKinds(Recipe()))
    assert first.commit == newest
    assert (second.commit, second.parent, second.message) == (wanted, parent, message)


def test_a_name_is_unknowable_if_only_the_commit_itself_gives_it(past):
    expected = {}
    for number, (message, code, test, name) in enumerate([
        ("Look sha1 up lazily", "def _lazy_sha1():", "import _lazy_sha1", "_lazy_sha1"),
        ("Round prices", "export async function toCents() {}", "toCents()", "toCents"),
        ("Allow refunds", "func (s *Shop) PayBack() {}", "shop.PayBack()", "PayBack"),
        ("Add next runs", "def next_runs():", "next_runs()", None),
        ("Move it", "def next_runs():", "next_runs()", None),
        ("Mend totals", "def _total():", "total()", None),
        ("Mend taxes", "def helper():", "def helper():", None),
        ("Mend dates", "# This function rounds.", "# It rounds.", None),
    ]):  # fmt: skip
        files = {f"shop{number}.py": f"{code}\n", f"test_{number}.py": f"{test}\n"}
        expected[past.change(message, files)] = name
    mirror, kinds = Mirror(past.folder / "mirror", str(past.shop), "main"), PathKinds(Recipe())
    cases = candidates(mirror, mirror.fetch(), kinds)
    assert {case.commit: unknowable_name(mirror, case, kinds) for case in cases} == expected


def test_what_lands_in_a_trial_does_not_pass_for_the_owners_commit(past):
    start, landed = past.git("rev-parse", "HEAD"), past.feature("coupons")
    with past.db.write() as tx:
        ONLY_TRUSTED_COMMIT.set(tx, start)
        surface = find_surface(tx, "shop")
    for commit, is_owners in ((start, True), (landed, False)):
        work = Work.none_on(commit)
        workshop = Workshop.open(past.db, Settings(home=past.home), past.folder, surface, work)
        assert workshop.is_owners is is_owners


def test_a_surface_with_no_case_says_why(past):
    past.change(
        "Mend it", {"lib.sh": "function pay_back {\n", "test_it.sh": "grep pay_back lib.sh"}
    )
    done = past.run("trial", "shop")
    assert "left out, as its tests use the new name `pay_back`" in done.stderr
    assert done.returncode == 1 and "No recent commit of shop" in done.stderr
    assert "no model 'gpt-nine'" in past.refusal("trial", "shop", "--model", "gpt-nine")
    assert "less than a cent" in past.refusal("trial", "shop", "--usd", "0")
    with past.db.write() as tx:
        note_setup(tx, find_surface(tx, "shop").id, "exit 1")
    assert "The setup of shop fails (exit 1)" in past.refusal("trial", "shop")


def test_a_trial_gets_the_owners_search_and_memory_limit_but_not_the_bot(tmp_path):
    passed = {"HQ_SEARCH": "searxng", "HQ_SEARCH_API": "http://own", "HQ_SANDBOX_MEMORY": "12GiB"}
    lines = [f"{name}={value}" for name, value in passed.items()]
    (tmp_path / "hq.env").write_text("\n".join([*lines, "HQ_TELEGRAM_TOKEN=1:a"]))
    env = passed_on(Settings(home=tmp_path))
    assert passed.items() <= env.items() and "HQ_TELEGRAM_TOKEN" not in env
