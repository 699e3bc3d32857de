import pytest

from hq_core.base.errors import Refused
from hq_core.records.delivery.path_kinds import PathKinds, scripts_in
from hq_core.records.delivery.recipe import Recipe

USUAL = {
    "test": "tests/run.sh pkg/tests/data/a.json app/test_pay.py conftest.py pay_test.go test.js "
    "src/Pay.test.tsx src/__snapshots__/a.snap pkg/testdata/package.json spec/pay_spec.rb",
    "check": "Makefile pytest.ini web/package.json jest.config.js tsconfig.json scripts/verify",
    "generated": "uv.lock web/package-lock.json go.sum api.pb.go vendor/x/x_test.go dist/a.js",
    "code": "pay.py contest.py src/latest.go go.mod docs/test-plan.md .github/workflows/test.yml "
    "test-requirements.txt requirements/tests.in scripts/deploy",
}


@pytest.mark.parametrize("kind", USUAL)
def test_paths_are_known_by_their_usual_names(kind):
    kinds = PathKinds(Recipe(checks=("./scripts/verify -q", "mypy pay.py", "sh tests/run.sh")))
    assert {path: kinds.of(path) for path in USUAL[kind].split()} == dict.fromkeys(
        USUAL[kind].split(), kind
    )


def test_a_surfaces_own_patterns_outrank_the_usual_names():
    kinds = PathKinds(Recipe(tests=("./qa/", "!django/test/")))
    assert kinds.of("qa/pay.py") == kinds.of("tests/pay.py") == "test"
    assert kinds.of("django/test/client.py") == kinds.of("app/qa/pay.py") == "code"


def test_a_broken_pattern_is_refused():
    with pytest.raises(Refused, match="is not a pattern"):
        Recipe(tests=("qa\\",))


@pytest.mark.parametrize(
    ("command", "scripts"),
    [
        ("bash -eu ci.sh && CI=1 bin/check", {"ci.sh", "bin/check"}),
        ("uv run python run_all.py", {"run_all.py"}),
        ("python -m mypy pay.py; grep -q accepted conf/pay.conf", set()),
        ("node --check pay.js && sh -n pay.sh", set()),
    ],
)
def test_only_what_a_command_runs_is_its_script(command, scripts):
    assert scripts_in(command) == scripts
