import json

import pytest
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import PROOF_TRIES
from hq_core.base.storage.preferences import LANGUAGE
from hq_core.model.jobs import Job
from hq_core.model.proof import ProofRun
from hq_core.records.delivery.linters import only_lints
from hq_core.records.delivery.load_errors import only_fails_to_load
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.jobs.endings import DIED
from hq_core.rules.delivery import acceptance
from hq_core.rules.forges.description import public_body
from hq_core.wiring.jobs import abandon
from tests.proof.conftest import RUN_TESTS
from tests.scene import PRODUCER
from tests.standins.model import bash, hq

OLD = {"pay.conf": "card = declined\n", "tests/test_card.sh": "grep -q 'card =' pay.conf\n"}
FIX = {"pay.conf": "card = accepted\n"}
NEW_TEST = {"tests/test_new.sh": "grep -q accepted pay.conf\n"}
WEAKENED = {"pay.conf": "nothing\n", "tests/test_card.sh": "true\n"}


def jobs(prover, kind):
    with prover.db.read() as tx:
        return tx.scalars(select(Job).filter_by(kind=kind).order_by(Job.id)).all()


def test_a_change_that_touches_no_test_runs_no_extra_check(prover):
    manifest = {"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}
    prover.start_from(OLD | {"package.json": json.dumps(manifest)})
    prover.prove(FIX | {"package.json": json.dumps(manifest | {"dependencies": {"a": "2"}})})
    assert jobs(prover, "proof") == []


def pull_request_text(prover):
    with prover.on("T1") as (tx, task):
        LANGUAGE.set(tx, "ru")
        return public_body(tx, task, submission_of(tx, task))


def test_proof_goes_beside_the_check_and_the_verdict_waits_for_it(prover):
    prover.start_from(OLD)
    prover.submit(FIX | NEW_TEST)
    prover.dispatch()
    assert len(jobs(prover, "check")) == len(jobs(prover, "proof")) == 1
    prover.check()
    assert prover.tact() == (None, [])
    with pytest.raises(Refused, match="still checking"):
        prover.accept("T1")
    prover.run()
    assert prover.tact()[1] == ["T1"]
    assert "A test fails without the change" in prover.briefing()
    assert "\n    a test fails without it\n" in pull_request_text(prover)


def test_work_that_fails_its_checks_waits_for_no_proof_until_they_are_waived(prover):
    prover.start_from(OLD)
    prover.submit(WEAKENED)
    prover.check(exit_code=1)
    prover.dispatch()
    assert all(job.ended_at for job in jobs(prover, "proof"))
    assert "Warning" not in prover.briefing()
    with prover.on("T1") as (tx, task):
        acceptance.ask_waiver(tx, task, PRODUCER, "An old fault.")
    prover.tap("Waive it")
    warning = "⚠ passes only because it changes tests/test_card.sh"
    assert warning in prover.line() and warning in pull_request_text(prover)


def test_a_test_that_proves_nothing_is_told_to_the_producer(prover):
    prover.start_from(OLD)
    prover.prove(FIX | {"tests/test_new.sh": "true\n"})
    assert "passes without" in prover.briefing()
    assert prover.line().endswith("1 check passed")


@pytest.mark.parametrize("setup", ["", RUN_TESTS], ids=["in the check", "in the setup"])
def test_a_test_that_cannot_import_on_the_base_is_no_proof(prover, setup):
    prover.start_from(OLD, setup=setup)
    prover.prove({"cards.py": "", "tests/test_new.sh": "python3 -Bc 'import cards'\n"})
    assert "do not compile or import" in prover.briefing()
    assert prover.line().endswith("no proof: its tests do not compile or import without it")


def test_a_failed_assertion_or_a_standing_warning_is_no_failure_to_load():
    skipped = "SKIPPED ModuleNotFoundError: No module named 'numpy'"
    unbuilt = "./a_test.go:5:9: undefined: Refund\nFAIL\tcart [build failed]"
    assert only_fails_to_load(unbuilt, "")
    assert only_fails_to_load("a.ts:1:9 - \x1b[91merror\x1b[0m\x1b[90m TS2305: No member", "")
    assert not only_fails_to_load(f"{unbuilt}\n--- FAIL: TestTax (0.00s)", "")
    assert not only_fails_to_load(f"{skipped}\nKeyError: 'card'", skipped)


def test_a_base_that_failed_is_mended_and_not_proven(prover):
    prover.start_from(OLD | {"tests/test_red.sh": "grep -q accepted pay.conf\n"})
    prover.prove(FIX | NEW_TEST)
    assert prover.line().endswith("it mends a check that fails on the base")


def test_only_the_file_to_blame_is_named_and_details_give_the_reason(prover):
    prover.start_from(OLD | {"tests/test_a.sh": "true\n"})
    assert prover.prove(WEAKENED | {"tests/test_a.sh": ": tidy\n"}).touched == [
        "tests/test_card.sh"
    ]
    assert "your `reason` must say why" in prover.briefing()
    assert prover.line().endswith("changes tests/test_card.sh")
    prover.tap("Details")
    assert prover.told("Why it was accepted:\nIt does the job.") == 1


def test_new_configuration_that_switches_tests_off_is_named(prover):
    prover.start_from(OLD, checks=[f"test -e pytest.ini || {RUN_TESTS}"])
    assert prover.prove({"pay.conf": "nothing\n", "pytest.ini": "[pytest]\n"}).old_tests == "fail"


def test_a_projects_first_tests_raise_no_alarm(prover):
    prover.start_from({"a": "b"})
    assert not prover.prove(FIX | NEW_TEST | {"pytest.ini": "[pytest]\n"}).is_alarming


def test_a_dependency_is_installed_though_the_old_manifest_is_put_back(prover):
    old = {"scripts": {"test": "a"}}
    new = {"scripts": {"test": "b"}, "dependencies": {"left-pad": "1"}}
    checks = ["test ! -e uses-it || grep -q left-pad installed"]
    prover.start_from(
        {"package.json": json.dumps(old), **OLD}, setup="cp package.json installed", checks=checks
    )
    assert prover.prove({"package.json": json.dumps(new), "uses-it": "x"}).old_tests == "pass"


@pytest.mark.parametrize(("reads", "is_cached"), [("pay.conf", True), ("tests/*", False)])
def test_new_tests_use_the_bases_setup_unless_it_reads_tests(prover, reads, is_cached):
    setup = f"cat {reads} > /dev/null; date +%N > made"
    prover.start_from(OLD, setup=setup, checks=[f"cat made; {RUN_TESTS}"])
    prover.prove(FIX | NEW_TEST)  # its run on the base alone fills the cache
    first, second = (prover.prove(FIX | NEW_TEST).on_base.outcomes[0].output for _ in range(2))
    assert (first == second) is is_cached


def test_a_linter_runs_again_only_when_its_settings_change(prover):
    lint = "bin/ruff check"
    prover.shop.sh("mkdir bin; echo '! grep -qf ruff.toml pay.conf' > bin/ruff; chmod +x bin/ruff")
    prover.start_from(OLD | {"ruff.toml": "TODO\n"}, checks=[lint, RUN_TESTS])
    assert [each.command for each in prover.prove(FIX | NEW_TEST).on_base.outcomes] == [RUN_TESTS]
    proof = prover.prove({"pay.conf": "card = TODO\n", "ruff.toml": "FIXME\n"})
    assert (proof.old_tests, proof.touched) == ("fail", ["ruff.toml"])


def test_linters_are_known_by_their_commands():
    lints = ["uv run ruff check . && .venv/bin/python -m mypy src", "cd web; npx tsc --noEmit"]
    lints += ["go vet ./...", "npm run lint", "cargo clippy -- -D warnings"]
    tests = ["ruff check . && pytest", "make lint test", "npx tsc", "pytest --mypy", "sh lint.sh"]
    assert [each for each in lints + tests if only_lints(each)] == lints


def test_tests_inside_the_code_give_no_proof(prover):
    prover.start_from(OLD | {"lib.rs": "fn a() {}\n#[cfg(test)]\nmod tests {}\n"})
    prover.prove({"lib.rs": "fn b() {}\n"})
    assert "cannot tell if they were weakened" in prover.briefing()
    assert prover.line().endswith("no proof: tests share a file with the code")


def test_a_surface_can_name_its_tests(prover):
    prover.start_from({"qa/a.sh": "true\n"}, checks=["cat qa/* | sh -e"], tests=["qa/"])
    assert prover.prove(FIX | {"qa/b.sh": "grep accepted pay.conf\n"}).new_tests == "fail-without"


@pytest.mark.parametrize("fault", ["dies", "hangs"])
def test_a_proof_that_cannot_be_had_strands_nothing_and_is_admitted(prover, fault):
    prover.start_from(OLD)
    prover.submit({"pay.conf": "nothing\n", "tests/test_card.sh": None})
    prover.check()
    for _ in range(PROOF_TRIES if fault == "dies" else 1):
        job = prover.claim("proof")
        with prover.db.write() as tx:
            tx.get_one(ProofRun, job.subject_id).started_at = tx.now
            if fault == "dies":
                abandon(tx, job, DIED)
    prover.wait(minutes=6)
    assert prover.line().endswith(
        "⚠ changes tests/test_card.sh, and HQ could not try it without that"
    )


def test_the_producer_sees_every_path_and_then_the_checks_own_files_first(prover):
    prover.start_from(OLD | {"z[1].sh": "true\n", "verify.sh": "true\n"}, checks=["sh verify.sh"])
    long = "".join(f"line {number}\n" for number in range(3000))
    prover.prove(
        {"a.lock": long, "app.conf": long, "logo.png": "\0", "verify.sh": ":\n", "z[1].sh": None}
        | NEW_TEST
    )
    briefing = prover.briefing()
    assert briefing.split('<data kind="changed files">\n')[1].split("\n</data>")[0].split("\n") == [
        "verify.sh +1 -1 (the checks run on it)",
        "tests/test_new.sh +1 -0 added (test)",
        "app.conf +3000 -0 added",
        "logo.png binary added",
        "z[1].sh +0 -1 deleted",
        "a.lock +3000 -0 added (generated)",
    ]
    diff = (prover.settings.home / "files/T1/change.diff").read_text()
    order = [line.split(" b/")[1] for line in diff.splitlines() if line.startswith("diff --git")]
    assert order == ["verify.sh", "tests/test_new.sh", "app.conf", "logo.png", "z[1].sh", "a.lock"]


def test_the_whole_path_with_a_corrected_title_and_a_note(crew):
    (crew.shop.path / "tests").mkdir()
    crew.shop.commit({"tests/test_card.sh": OLD["tests/test_card.sh"]})
    crew.set_recipe(checks=[RUN_TESTS])

    def coder(talk):
        yield bash("echo card = accepted > pay.conf; echo grep accepted pay.conf > tests/test_b.sh")
        yield hq("submit", task="T1", summary="Done.")

    def producer(talk):
        refusal = yield hq("accept", task="T1", reason="Good.", note="long " * 40)
        assert "140" in str(refusal)
        yield hq("accept", task="T1", reason="Good.", title="Take cards", note="Cash was\nfine.")

    crew.model.role, crew.model.producer = coder, producer
    crew.specify()
    assert crew.await_button().text == (
        "T1 Take cards · shop · 2 files, +2 −1 · 1 check passed"
        " · a test fails without it · Cash was fine."
    )
