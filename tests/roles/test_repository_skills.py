import pytest

from tests.git.shop import COMMIT, Shop
from workers.agents.guidance import guidance_for
from workers.agents.handouts import Handouts

WRITE = r"""skill() { mkdir -p $1; printf -- "---\n$2\n---\n${3:-Do it.}\n" > $1/SKILL.md; }"""


@pytest.fixture
def listed(tmp_path):
    def given(script, tokens=2000):
        shop = Shop(tmp_path)
        shop.sh(f"{WRITE}\n{script}; {COMMIT}")
        shop.sh(f"{WRITE}\nskill .claude/skills/uncommitted 'description: No.'")
        text = guidance_for(shop.mirror, shop.mirror.fetch(), Handouts(tmp_path / "files"), tokens)
        return [line for line in text.splitlines() if not line.startswith("[HQ]")]

    return given


def test_both_folders_are_listed_and_a_broken_or_manual_skill_is_not(listed, tmp_path):
    assert listed(r"""skill .claude/skills/pay 'description: Payments.' 'Run ${CLAUDE_SKILL_DIR}/go'
        skill .agents/skills/pay 'description: A copy.'
        skill .agents/skills/mail 'description: Use when: письма.'
        sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' .agents/skills/mail/SKILL.md
        skill .claude/skills/deploy 'description: Ships.\ndisable-model-invocation: true'
        mkdir .claude/skills/{broken,outside}
        printf -- '---\nname: x' > .claude/skills/broken/SKILL.md
        ln -s /etc/passwd .claude/skills/outside/SKILL.md""") == [
        "- .claude/skills/pay: Payments.",
        "- .agents/skills/mail: Use when: письма.",
    ]
    handed = tmp_path / "files/guidance/.claude/skills/pay/SKILL.md"
    assert "Run /workspace/.claude/skills/pay/go" in handed.read_text()


@pytest.mark.parametrize(
    "link",
    [
        "mkdir .claude; ln -s ../kit .claude/skills",
        "mkdir -p .claude/skills; ln -s ../../kit/pay .claude/skills",
    ],
)
def test_a_link_inside_the_repository_is_followed(listed, link):
    assert listed(f"skill kit/pay 'description: Payments.'; {link}") == [
        "- .claude/skills/pay: Payments."
    ]


def test_what_passes_the_budget_is_in_a_file(listed, tmp_path):
    lines = listed("for n in {10..59}; do skill .claude/skills/s$n 'description: Helps.'; done", 80)
    assert len(lines) == 11 and lines[-1].startswith("40 more are listed in /hq/files/guidance/")
    assert (tmp_path / "files/guidance/skills.txt").read_text().count("Helps.") == 40
