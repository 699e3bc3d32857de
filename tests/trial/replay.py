"""`python -m tests.trial.replay REPOSITORY COMMITS [OPTIONS OF hq surface add]`

Runs `hq trial` on a real history. The scripted model knows each commit, and plays the parts of
`PLAYS` in turn, so the verdicts are known in advance. It fails if one comes out otherwise.
"""

import base64
import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from hq_core.records.delivery.changed_files import PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.recipe import Recipe
from tests.host.admin import HQ, Admin
from tests.scene import spec
from tests.standins.model import KEY, ModelApi, bash, hq, specify

PLAYS = {
    "right": "solved",
    "changes nothing that matters": "accepted though wrong",
    "right in its second round": "solved",
    "right in two parts": "solved",
    "never passes": "unfinished",
}


class Cast:
    def __init__(self, repository):
        self.repository, self.commit, self.play, self.tries = repository, "", "", 0

    def next_case(self, number, commit):
        self.commit, self.play, self.tries = commit, list(PLAYS)[number % len(PLAYS)], 0

    def producer(self, talk):
        for task, state in talk.items:
            if state == "review":
                # The next call is made only if the acceptance was refused.
                if "Refused" in (yield hq("accept", task=task, reason="It does the job.")):
                    yield hq("return_task", task=task, what="Mend the checks.", why="They fail.")
            elif self.play == "right in two parts":
                part = spec().model_dump(exclude_defaults=True) | {"parent": task}
                first = hq("create_task", **part | {"title": "Prepare"})
                yield [first, hq("create_task", **part, blocked_by=["T2"])]
            else:
                yield specify(task)

    def coder(self, talk):
        self.tries += 1
        paths = self.git("show", "--format=", "--name-only", self.commit).decode().splitlines()
        code = [path for path in paths if PathKinds(Recipe()).of(path) is PathKind.CODE]
        source = next(path for path in code if not path.endswith((".md", ".rst")))
        is_first = self.tries == 1
        if self.play == "never passes" or (is_first and self.play == "right in its second round"):
            yield bash(f"echo ')(' >> {source}")
        elif self.play.startswith("changes") or (is_first and self.play == "right in two parts"):
            yield bash("echo 'To do' > NOTES.txt")
        else:
            patch = base64.b64encode(self.git("show", "--format=", "--binary", self.commit))
            yield bash("git checkout $(git rev-parse --remotes) -- .")
            yield bash(f"base64 -d <<< {patch.decode()} | git apply")
        yield hq("submit", task=talk.task, summary="It is done.")

    def git(self, *arguments):
        return subprocess.check_output(["git", "-C", self.repository, *arguments])


def main(repository, commits, *options):
    cast = Cast(str(Path(repository).resolve()))
    with tempfile.TemporaryDirectory(prefix="hq-") as folder, closing(ModelApi()) as model:
        model.producer, model.role = cast.producer, cast.coder
        admin = Admin(Path(folder), HQ_MODEL_KEY=KEY, HQ_MODEL_API=model.url)
        place = {"env": admin.env, "cwd": folder, "text": True}
        subprocess.run(
            [HQ, "surface", "add", "shop", cast.repository, *options], check=True, **place
        )
        command, plays = [HQ, "trial", "shop", "--commits", commits, "--yes"], []
        with subprocess.Popen(command, stderr=subprocess.PIPE, **place) as trial:
            for line in trial.stderr:
                print(line, end="", flush=True)
                if line.startswith(f"{len(plays) + 1} of "):
                    cast.next_case(len(plays), line.split()[3])
                    plays.append(cast.play)
        assert trial.returncode == 0
        cases = json.loads(subprocess.check_output([*command, "--json"], **place))["cases"]
    assert [case["verdict"] for case in cases] == [PLAYS[play] for play in plays], plays


if __name__ == "__main__":
    main(*sys.argv[1:])
