import json

from hq_core.model.inbox import Words
from hq_core.records.team.reviews import ask_review
from hq_core.rules.skills.chat_calls import is_callable_skill, skills_called
from hq_core.rules.team.specification import create_task
from hq_core.views.briefings.skills import called_for_role
from tests.roles.shelf import role_of, write, write_skill
from tests.scene import PRODUCER, spec
from tests.shop import Shop


def installed(cli):
    return {skill["name"]: skill for skill in json.loads(cli("skill", "list", "--json"))}


def test_a_skill_from_git_is_pinned_until_it_is_added_again(cli, tmp_path):
    shop = Shop(tmp_path / "kit")
    (shop.path / "skills/pdf").mkdir(parents=True)
    shop.commit({"skills/pdf/SKILL.md": "---\ndescription: First.\n---\nText."})
    first, url = shop.git("rev-parse", "HEAD"), f"file://{shop.path}"
    cli("skill", "add", url)
    shop.commit({"skills/pdf/SKILL.md": "---\ndescription: Second.\n---\nText."})
    assert (installed(cli)["pdf"]["description"], installed(cli)["pdf"]["pin"]) == ("First.", first)
    assert "pdf: updated" in cli("skill", "add", url)
    cli("skill", "add", f"{url}#{first}", "--path", "skills")
    assert installed(cli)["pdf"]["description"] == "First."
    assert "add --replace" in cli.refusal("skill", "add", write_skill(tmp_path, "pdf"))
    assert "Could not reach" in cli.refusal("skill", "add", f"{url}#no-such-branch")


def test_a_faulty_skill_is_refused_with_its_place_and_the_old_one_stays(cli, tmp_path):
    top = tmp_path / "skills"
    folder = write_skill(top, "pdf", "The old one.")
    cli("skill", "add", top)
    for said, changes in {
        "line 4: A skill has no key": {"front": "disable-model-invokation: true\n"},
        "line 4: user-invocable must be": {"front": "user-invocable: never\n"},
    }.items():
        write_skill(top, "pdf", **changes)
        assert cli.refusal("skill", "add", folder).startswith(f"{folder}/SKILL.md, {said}")
    write_skill(top, "pdf"), write_skill(top, "good")
    (folder / "key").symlink_to(write(tmp_path / "private.txt", "private"))
    assert f"{folder}/key is a link that leaves" in cli("skill", "add", top)
    assert sorted(installed(cli)) == ["good", "pdf"]
    assert installed(cli)["pdf"]["description"] == "The old one."


def test_a_link_that_no_role_can_open_is_named_and_the_skill_comes_in(cli, tmp_path):
    folder = write_skill(tmp_path, "pdf", body="`[a](../b)` and [see](../../notes.md)")
    (tmp_path / ".gemini/pdf").mkdir(parents=True)
    (tmp_path / ".gemini/pdf/SKILL.md").symlink_to(folder / "SKILL.md")
    said = cli("skill", "add", tmp_path)
    assert "No role can open: ../../notes.md." in said and "Not added" not in said
    assert list(installed(cli)) == ["pdf"]


def test_what_packages_really_hold_is_taken(cli, tmp_path):
    extra = "version: 1.10\nlicense: MIT\nargument-hint: [a] [b]\nmetadata:\n  tags: [x]\n"
    folder = write_skill(tmp_path / "kit", "pdf", front=extra, body="See [it](../ocr/SKILL.md).")
    write_skill(tmp_path / "kit", "ocr", front="context: fork\nwhen_to_use: For scans.\n")
    write_skill(folder / "references", "inner")
    write(folder / ".env", "KEY=private")
    (folder / "again").symlink_to(".")
    assert "Without effect here: context" in cli("skill", "add", tmp_path / "kit")
    assert list(installed(cli)) == ["ocr", "pdf"]
    assert installed(cli)["ocr"]["description"] == "Use it for this. For scans."
    assert "Files: SKILL.md, references/inner/SKILL.md\n" in cli("skill", "show", "pdf")


def test_a_list_that_would_not_fit_is_refused_with_the_figures(scene, cli, tmp_path):
    names = [f"s{number}" for number in range(6)]
    for name in names:
        write_skill(tmp_path / "kit", name, "x" * 1536)
    write_skill(tmp_path / "kit", "wordy", "x" * 1537)
    cli("skill", "add", tmp_path / "kit")
    assert "has 1,537 characters" in cli.refusal("role", "set", "coder", "--skills", "wordy")
    said = cli.refusal("role", "set", "coder", "--skills", ",".join(names))
    assert "about 2,315 tokens in coder's list, and it has 2,000" in said
    assert "router" in said
    cli("role", "set", "coder", "--skills", ",".join(names[:5]))

    longer = write_skill(tmp_path / "kit", "s0", "y" * 1600)
    assert "would break the skill list of coder" in cli.refusal("skill", "add", longer)
    assert "take it away first" in cli.refusal("skill", "remove", "s0")
    assert role_of(scene).body.count("x" * 1536) == 5


def test_only_the_owners_own_words_call_a_skill(scene, cli, tmp_path):
    write_skill(tmp_path / "kit", "ship-it", front="disable-model-invocation: true\n")
    write_skill(tmp_path / "kit", "lore", front="user-invocable: false\n")
    cli("skill", "add", tmp_path / "kit")
    cli("role", "set", "coder", "--skills", "ship-it,lore")
    assert "ship-it" not in role_of(scene).body
    assert "- lore: Use it for this." in role_of(scene).body

    def called(text, **more):
        with scene.on(scene.say("see this")) as (tx, task):
            tx.add(Words(task_id=task.id, text=text, at=tx.now, **more))
            part = create_task(tx, 1, PRODUCER, spec(outcome="/ship-it"), task)
            return [skill.name for skill in skills_called(tx, part)]

    assert called("/ship-it now") == called("/Ship_it@hq_bot") == ["ship-it"]
    assert called("/lore") == called("/ship-it/file") == called("/ship-it", source="Ann") == []
    with scene.db.read() as tx:
        assert [is_callable_skill(tx, name) for name in ("ship_it", "lore", "x")] == [
            True,
            False,
            False,
        ]


def test_a_reviewer_is_told_which_skill_the_author_was_to_follow(scene, cli, tmp_path):
    cli("skill", "add", write_skill(tmp_path, "ship-it"))
    with scene.on(scene.in_review(scene.specify(scene.say("/ship-it")))) as (tx, task):
        said = called_for_role(tx, ask_review(tx, task, PRODUCER))
    assert "the author was to follow /hq/files/skills/ship-it/SKILL.md" in said
