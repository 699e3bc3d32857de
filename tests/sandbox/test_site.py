from datetime import timedelta

import pytest

from hq_core.base.errors import Unavailable
from workers.network.reach import Reach
from workers.sandbox.site import Setup

NOWHERE = Reach()


def run(site, script, **options):
    with site.box(NOWHERE, **options) as box:
        return box.run(script, timeout=timedelta(minutes=1))


def test_an_empty_recipe_does_nothing(site):
    empty = site()
    assert (empty.set_up(NOWHERE), empty.run_checks(NOWHERE), empty.kept_out) == (Setup(), [], ())
    assert not empty.cache.exists()
    assert "Read-only" in run(empty, "touch file", writable=False).output


def test_every_check_runs_and_a_failure_inside_one_is_not_hidden(site):
    checks = ("false | cat", "false; true", 'test "$MODE" = "a b"', "no-such-tool")
    outcomes = site(checks=checks, env={"MODE": "a b"}).run_checks(NOWHERE)
    assert [(o.command, o.exit_code) for o in outcomes] == [
        *zip(checks, (1, 1, 0, 127), strict=True)
    ]


def test_test_only_files_and_what_setup_made_are_kept_out_of_git(site):
    setup = "mkdir -p deps/a; touch deps/a/b 'src/odd [1]* '"
    made = site({"src/a": "a"}, setup=setup, files={"config/.env": "KEY=é"})
    assert made.set_up(NOWHERE).outcome.passed
    assert made.kept_out == ("config/.env", "deps", "src/odd [1]* ")
    outcome = run(made, "touch 'src/odd 1'; cat config/.env; git status --porcelain")
    assert outcome.output == 'KEY=é?? "src/odd 1"\n'


def test_a_link_in_the_clone_leads_no_write_to_the_host(site, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("untouched")
    linked = site(links={".env": outside / "file"}, files={".env": "new"}, setup="touch $RANDOM")
    assert linked.set_up(NOWHERE).outcome.passed
    assert (linked.clone / ".env").read_text() == "new"
    assert run(linked, f"rm -r .git/info && ln -s '{outside}' .git/info").passed
    assert linked.set_up_again(NOWHERE).outcome.passed
    blocked = site(links={"config": outside}, files={"config/file": "new"}).set_up(NOWHERE)
    assert "config/file has a link" in blocked.outcome.output
    assert not blocked.outcome.passed
    assert [(p.name, p.read_text()) for p in outside.iterdir()] == [("file", "untouched")]


def test_setting_up_again_keeps_the_agents_files_in(site):
    working = site({"needs": "one"}, setup="mkdir -p $(cat needs)")
    working.set_up(NOWHERE)
    run(working, "echo two > needs; touch mine")
    assert working.set_up_again(NOWHERE).outcome.passed
    assert working.kept_out == ("one", "two")


def test_setup_reports_the_hosts_it_reached_also_from_the_cache(site, mirror):
    setup = f"git ls-remote http://{mirror.host}/a || true"
    reach = Reach(frozenset({mirror.host, "unused.test"}), anywhere=True)
    first, second = (site(setup=setup).set_up(reach) for _ in range(2))
    assert (first.hosts, second.hosts, second.cached) == ({mirror.host}, {mirror.host}, True)


def test_a_share_is_read_only_and_shows_no_credentials(site, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "data").write_text("data")
    (shared / ".npmrc").write_text("canary")
    outcome = run(site(shares=(str(shared),)), f"cd '{shared}'; cat data .npmrc; touch data 2>&-")
    assert (outcome.output, outcome.passed) == ("data", False)


@pytest.mark.parametrize(
    ("share", "why"), [("/", "secrets"), ("/etc", "secrets"), ("/no", "not on")]
)
def test_a_wrong_share_is_not_a_roles_failure(site, share, why):
    with pytest.raises(Unavailable, match=why):
        site(shares=(share,), checks=("true",)).run_checks(NOWHERE)


def test_services_start_empty_in_each_sandbox(site):
    check = """psql -qAt "$DATABASE_URL" -c "CREATE TABLE t AS SELECT upper('я')"
        psql -qAt -c 'TABLE t'; valkey-cli -u "$REDIS_URL" incr runs"""
    outcomes = site(services=("postgres", "redis"), checks=(check, check)).run_checks(NOWHERE)
    assert [outcome.output for outcome in outcomes] == ["Я\n1\n"] * 2


def test_the_recipes_variables_win_and_do_not_disturb_a_service(site):
    env = {"PGPORT": "1", "DATABASE_URL": "own", "PATH": "/own:$PATH"}
    script = 'echo "$DATABASE_URL ${PATH%%:*}"; psql -p 5432 -Atc "SELECT 1"'
    assert run(site(services=("postgres",), env=env), script).output == "own /own\n1\n"
