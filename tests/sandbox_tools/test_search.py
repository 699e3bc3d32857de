import re

import pytest

from hq_core.base.limits import SEARCH_RESULT_CHARACTERS


@pytest.fixture
def project(agent):
    agent.has(
        {
            ".gitignore": "node_modules\ndist\n",
            ".github/ci.yml": "run: needle\n",
            "main.py": "import os\n\ndef needle(x):\n    return x\n",
            "src/a.ts": "needle\r\n",
            "src/app/[user-id]/page.tsx": "NEEDLE\n",
            "src/logo.png": b"\x89PNG\0needle",
            "node_modules/lib/dist/index.ts": "needle\n",
            ".venv/.gitignore": "*\n",
            ".venv/lib/site/library.py": "needle\n",
        }
    )
    agent.bash("git init -q; mkfifo src/pipe; ln -s .. src/loop")
    return agent


def test_glob_matches_paths_and_skips_what_git_ignores(project):
    page = "src/app/[user-id]/page.tsx"
    for pattern, found in {
        "**/*": [".gitignore", "main.py", ".github/ci.yml", "src/a.ts", "src/logo.png", page],
        "*.{ts,tsx}": ["src/a.ts", page],
        "src/*.ts?": [],
        "./src/**/*.ts": ["src/a.ts"],
        "/workspace/*.py": ["main.py"],
        "*/[a-c].ts": ["src/a.ts"],
        page: [page],
        "src/app/": [page],
        "node_modules/lib/**/*.ts": ["node_modules/lib/dist/index.ts"],
        "library.py": ["Only files that git ignores match, 1 in all:", ".venv/lib/site/library.py"],
    }.items():
        expected = found or ["No file in /workspace/src matches."]
        assert project.gets("Glob", pattern=pattern).split("\n") == expected
    assert project.gets("Glob", pattern="*.tsx", path="src/app") == page
    assert "Similar in /workspace: src" in project.is_refused("Glob", pattern="srcs/*")
    assert "not closed" in project.is_refused("Glob", pattern="*.{a")


def test_grep_finds_lines_files_and_counts(project):
    def grep(pattern="needle", **more):
        return project.gets("Grep", pattern=pattern, **more).split("\n")

    yml, py, ts = ".github/ci.yml:1:run: needle", "main.py:3:def needle(x):", "src/a.ts:1:needle"
    assert grep() == [yml, py, ts]
    assert grep("^needle$") == grep(glob="**/*.ts") == grep(type="ts") == grep(path="src") == [ts]
    assert grep(glob="*.py, *.{yml,yaml}") == grep(glob="!src") == [yml, py]
    assert grep(glob="src/*.ts", path="src") == [ts]
    assert grep(path="main.py", context=1) == ["main.py-2-", py, "main.py-4-    return x"]
    assert grep(output_mode="count", glob="*.py") == ["main.py:1"]
    assert grep(output_mode="files_with_matches", ignore_case=True, path="src") == [
        "src/a.ts",
        "src/app/[user-id]/page.tsx",
    ]
    assert grep(r":\n +return") == grep("def.*x$", multiline=True) == [py, "main.py:4:    return x"]
    assert grep("(?<=def )needle") == [py]
    assert grep("--version") == ["No matches in /workspace"]
    assert grep("needle(") == ["[Not a regex (unclosed group), so taken as plain text.]", py]
    assert "parts alternatives" in grep(r"needle\|os")[1]
    assert "binary file matches" in grep(path="src/logo.png")[0]
    assert "is a pipe" in project.is_refused("Grep", pattern="a", path="src/pipe")
    assert "unrecognized file type" in project.is_refused("Grep", pattern="a", type="nope")


def test_an_ignored_folder_is_searched_when_it_is_named(project):
    for path in (".venv", ".venv/lib/site", "node_modules/lib"):
        assert project.gets("Grep", pattern="needle", path=path).endswith(":1:needle")


def test_results_come_in_bounded_pages(agent):
    agent.has({f"folder/a-file-with-a-long-name-{n:04}": f"match {n}" for n in range(1000)})
    place, numbers = {}, []
    while True:
        text = agent.gets("Grep", pattern="match", **place)
        assert len(text) < SEARCH_RESULT_CHARACTERS + 100
        numbers += map(int, re.findall(r"match (\d+)", text))
        if not (place := dict(re.findall(r"(offset)=(\d+)", text))):
            break
    assert numbers == list(range(1000))
    *names, note = agent.gets("Glob", pattern="*").split("\n")
    assert note.startswith(f"[{1000 - len(names)} more are left out")


def test_a_long_line_is_cut_around_its_match(agent):
    agent.has({"bundle.js": "я" * 50_000 + "needle" + "x" * 50_000})
    assert re.fullmatch(
        r"bundle.js:1:…я{100,}needlex{300,400}…", agent.gets("Grep", pattern="needle")
    )


def test_odd_names_and_utf16_are_searched(agent):
    agent.has({"a:1:\nb": "needle", "wide": "needle я".encode("utf-16"), "\udcff": "needle"})
    assert agent.gets("Grep", pattern="needle") == "a:1:\nb:1:needle\nwide:1:needle я\n?:1:needle"
