from datetime import UTC, datetime

from hq_admin.exchange import forge_issues
from hq_core.exchange.import_lists import import_lists
from workers.forges.issues import Issue, IssueComment

THEN = datetime(2029, 5, 6, tzinfo=UTC)


def test_issues_come_in_once_however_the_address_is_written(desk, monkeypatch):
    said = [IssueComment(1, "bob", "Here too.", THEN)]
    issues = [
        Issue(4, "Cart is empty", "Since Monday.", ["priority/high"], "u/4", "ann", THEN, said),
        Issue(7, "Cart is empty", "", ["bug"], "u/7", "ann", THEN, []),
    ]
    monkeypatch.setattr(forge_issues, "open_issues", lambda *_: issues)
    monkeypatch.setenv("HQ_HOME", str(desk.folder))
    monkeypatch.setenv("HQ_DATABASE_URL", desk.db.url)

    for address in (
        "https://ann:secret@git.example/Ann/shop/issues",
        "git@git.example:ann/shop.git",
    ):
        [report] = import_lists(desk.db, None, [forge_issues.read_issues(address)])
        assert report.location == "https://git.example/ann/shop"

    assert [(t.body, t.priority) for t in desk.tasks()] == [("Since Monday.", 1), ("", 2)]
    assert desk.graph()["comments"] == [("Cart is empty", "bob", "Here too.")]
