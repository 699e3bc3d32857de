import pytest

from hq_core.rules.actions.argument_lines import argument_lines


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("subject", ' a "b" ', 'Subject: “ a "b" ”'),
        ("to", "ann@example.org", "To: “ann@example.org”"),
        ("to", "2030-03-04", "to: “2030-03-04”"),
        ("body", "Hello,\n\nThe way back: none", "Body:\n│ Hello,\n│ \n│ The way back: none"),
        ("text", "a\rb\x1b", 'Text: "a\\rb\\u001b"'),
        ("deal_ids", [1, "2"], 'deal_ids: [1, "2"]'),
        ("It changes", "x" * 5000, f'"It changes": “{"x" * 5000}”'),
    ],
    ids=range(7),
)
def test_an_argument_is_shown_exactly(scene, name, value, shown):
    with scene.db.read() as tx:
        assert argument_lines(tx, {name: value}) == [shown]
