"""New projects and repairs, with the real loop, sandbox and git."""

import shutil
import subprocess
import zipfile
from io import BytesIO

from bot.commands import all_commands
from hq_core.base.storage.blobs import load_blob
from hq_core.records.delivery.surfaces import find_surface, recipe_of
from tests.host.processes import until
from tests.shop import CHECK
from tests.standins.model import bash, honest_coder, hq


def typed(crew, argument):
    with crew.db.write() as tx:
        all_commands()["surface"].run(tx, argument)


def recipe(crew, name):
    with crew.db.read() as tx:
        return recipe_of(find_surface(tx, name))


def test_a_new_project_gets_its_recipe_and_outlives_the_workers_disk(crew, tmp_path):
    setup, check = "mkdir -p packages && touch packages/a lock", "test -e packages/a -a -e page"

    def coder(talk):
        assert "This project is new" in talk.opening
        yield bash("echo hello > page")
        yield hq("try_recipe", setup=setup, checks=[check])
        yield bash("git add -A && git add -f lock && git commit -qm 'Add a page'")
        yield hq("submit", task=talk.task, summary="There is a page.")

    crew.model.role = coder
    typed(crew, "new blog")
    crew.await_text("Started blog")
    crew.specify(surface="blog")
    crew.await_button()
    crew.tap("Merge")
    assert f"Passes: {check}" in crew.await_button("Change it").text
    assert recipe(crew, "blog").checks == ()
    crew.tap("Change it")
    crew.await_text("I tried the recipe of blog")
    assert recipe(crew, "blog").checks == (check,)

    crew.await_rest()
    shutil.rmtree(crew.settings.home / "surfaces")
    typed(crew, "archive blog")
    crew.await_text("git clone blog.bundle")
    with crew.db.read() as tx:
        files = {m.file_name: load_blob(tx, m.blob) for m in crew.messages() if m.blob}
    assert zipfile.ZipFile(BytesIO(files["blog.zip"])).namelist() == [
        "blog/",
        "blog/lock",
        "blog/page",
    ]
    (tmp_path / "blog.bundle").write_bytes(files["blog.bundle"])
    subprocess.run(["git", "clone", "-q", "blog.bundle"], cwd=tmp_path, check=True)
    assert (tmp_path / "blog/page").read_text() == "hello\n"


def test_a_broken_setup_goes_to_a_role_and_is_mended_only_by_the_tap(crew):
    heard = []

    def coder(talk):
        if "try_recipe" not in talk.opening:
            yield from honest_coder(talk)
            return
        yield bash("touch only-in-my-clone")
        heard.append((yield hq("try_recipe", toolchains=["cobol"])))
        heard.append((yield hq("try_recipe", setup="test -e only-in-my-clone")))
        yield hq("try_recipe", setup="touch ready", checks=["test -e ready"])
        yield hq("submit", task=talk.task, summary="The package was renamed.")

    crew.model.role = coder
    crew.set_recipe(setup="echo no such package; false", checks=[CHECK])
    crew.specify()
    until(lambda: crew.skip_pauses() or "Retry" in crew.buttons())
    line = crew.await_button("Change it").text
    assert "no such package" in crew.model.incarnations[0].opening
    assert "not a toolchain" in heard[0] and "exited with 1" in heard[1]
    assert "Passes: test -e ready" in line and f"DROPS THE CHECK: {CHECK}" in line
    assert (recipe(crew, "shop").checks, crew.task("T2").state) == ((CHECK,), "done")
    assert crew.model.tacts == []
    crew.tap("Change it")
    assert crew.await_button().text.startswith("T1 ")


def test_the_owners_words_become_a_repair_that_may_find_nothing(scene, phone):
    scene.say("sort out the tests in shop")
    with phone.tact() as tact:
        tact("repair_recipe", task="T1", surface="shop")
    assert phone.is_idle()
    scene.submit(scene.start("T1"))
    assert phone.said()[-1] == "T1: Cards work.\nThe recipe of shop stays as it was."
    assert scene.task("T1").state == "done"
