"""What a role and its successor are told about the files, and what is kept of them."""

from tests.standins.model import FIX, bash, hq


def test_a_role_is_told_what_is_not_saved_and_its_successor_where_the_rest_is(crew):
    heard = []

    def coder(talk):
        if len(crew.model.incarnations) == 1:
            yield bash(f"{FIX}; touch idea; git stash -u; git checkout HEAD~; touch draft")
            yield bash("echo x > locked; chmod 0 locked")
            heard.append((yield hq("comment", task="T1", text="Halfway.")))
            heard.append((yield hq("submit", task="T1", summary="Done.")))
            heard.append((yield hq("ask", task="T1", question="Which provider?")))
            yield hq("ask", task="T1", question="Which provider?")
        else:
            heard.append((yield hq("submit", task="T1", summary="Done.")))
            yield bash("git stash pop")
            yield hq("submit", task="T1", summary="Done.")

    crew.model.role = coder
    crew.specify()
    assert "2 files" in crew.await_button().text
    assert all("cannot be read: locked" in reply for reply in heard[:3])
    assert ["git switch" in reply for reply in heard[:3]] == [False, True, False]
    assert "git stash pop" in heard[3]
    assert [run.state for run in crew.runs("coder")] == ["asked", "submitted"]
    for told in ("the branch left-off-", "git stash list", "were not saved: locked"):
        assert told in crew.model.incarnations[1].opening


def test_only_what_the_role_meant_lands(crew):
    (ignored := crew.folder / "ignored").write_text("*.pyc\n")
    crew.shop.git("config", "core.excludesFile", str(ignored))
    (crew.shop.path / ".git/info/exclude").write_text("*.log\n")
    crew.set_recipe(setup="mkdir -p config; touch config/generated", files={".env": "KEY=1"})
    heard = []

    def coder(talk):
        yield bash(f"touch a.pyc run.log config/fees; git add -f .env; {FIX}; touch b.pyc")
        heard.append((yield hq("submit", task="T1", summary="Done.")))
        yield bash("git add -f config/fees; git commit -qm Fees")
        yield hq("submit", task="T1", summary="Done.")

    crew.model.role = coder
    crew.specify()
    crew.await_button()
    crew.tap("Merge")
    crew.await_state("done")
    assert "setup made: config/fees." in heard[0] and "without them: .env." in heard[0]
    assert crew.shop.git("ls-files").splitlines() == ["config/fees", "pay.conf"]
