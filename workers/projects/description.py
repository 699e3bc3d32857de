"""One line on what a project is. The producer chooses a surface by it."""

import re
import textwrap
from collections import Counter
from pathlib import PurePosixPath

import pyromark

from hq_core.base.plain_text import one_line
from workers.projects.project import ASIDE, Project

LANGUAGES = {
    ".py": "Python", ".ts": "TypeScript", ".tsx": "TypeScript", ".js": "JavaScript",
    ".jsx": "JavaScript", ".mjs": "JavaScript", ".vue": "Vue", ".svelte": "Svelte",
    ".astro": "Astro", ".go": "Go", ".rs": "Rust", ".rb": "Ruby", ".java": "Java", ".kt": "Kotlin",
    ".php": "PHP", ".c": "C", ".cc": "C++", ".cpp": "C++", ".cs": "C#", ".swift": "Swift",
    ".ex": "Elixir", ".dart": "Dart", ".sh": "Shell", ".sql": "SQL", ".tf": "Terraform",
    ".html": "HTML", ".tex": "LaTeX",
}  # fmt: skip
README = re.compile(r"readme(\.(md|markdown|rst|txt))?", re.I)
# What a generator left, an instruction or a notice: none says what the project is.
NO_DESCRIPTION = re.compile(
    r"^\W*(click|run|install|clone|use this|see|read|please|first|to \w+|note|warning|copyright"
    r"|check out|visit|open|follow|make sure|if you|todo|add your description)\b"
    r"|bootstrapped with|generated (with|using|by)|was created using|this template"
    r"|minimal setup to get|this readme|table of contents|:$",
    re.I,
)
USUAL_FILE = re.compile(r"(^|/)[A-Z_]{5}[^/]*$|(lock|config)\b[^/]*$|\.(json|toml|ini|cfg)$")
PURPOSE_CHARACTERS, NAMES_SHOWN = 110, 8


def describe(project: Project) -> str:
    purpose = textwrap.shorten(
        said := one_line(_purpose(project)), PURPOSE_CHARACTERS, placeholder="…"
    )
    if purpose == "…":  # Some languages put no spaces between words.
        purpose = one_line(said, PURPOSE_CHARACTERS)
    facts = [purpose if purpose.endswith(("…", "!", "?")) else purpose.rstrip(".")]
    facts += [_languages(project), _contents(project)]
    return one_line(" ".join(f if f[-1] in "…!?" else f"{f}." for f in facts if f))


def _purpose(project: Project) -> str:
    python = project.toml("pyproject.toml")
    manifests = (
        project.json("package.json"),
        python.table("project"),
        python.table("tool", "poetry"),
        project.toml("Cargo.toml").table("package"),
        project.json("composer.json"),
    )
    said = [*(manifest.text("description") for manifest in manifests), *_introduction(project)]
    return next((t for t in said if len(t.split()) > 1 and not NO_DESCRIPTION.search(t)), "")


def _introduction(project: Project) -> list[str]:
    """The first sentence of each paragraph before the README's first section, then its title."""
    import lxml.html

    text = project.text(next(filter(README.fullmatch, project.files), ""))[:20_000]
    # Front matter and reStructuredText's directives would read as prose.
    text = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.S)
    text = re.sub(r"^\.\. .*(\n[ \t]+.*)*|^(\|[\w -]+\| *)+$", "", text, flags=re.M)
    page = lxml.html.document_fromstring(f"<body>{pyromark.html(text)}</body>")
    sentences: list[str] = []
    titles: list[str] = []
    for element in page.iter("p", "h1", "h2", "h3"):
        words = " ".join(element.text_content().split())
        linked = sum(len(link.text_content()) for link in element.iter("a"))
        if element.tag != "p":
            if titles and not re.match(r"about|overview|intro|what|descr", words, re.I):
                break
            titles.append(words)
        elif len(words) > 2 * linked:  # A row of badges or links is no prose.
            sentences.append(re.split(r"(?<=\w\w[.!?]) (?=[^a-z])", words)[0])
    return [*sentences, *titles[:1]]


def _languages(project: Project) -> str:
    endings = [PurePosixPath(path).suffix for path in project.files]
    if endings.count(".md") > 0.8 * len(endings):  # Every project has a few.
        return "In Markdown"
    counts = Counter(filter(None, map(LANGUAGES.get, endings)))
    main = [name for name, count in counts.most_common(3) if count * 5 >= counts.total()]
    return f"In {', '.join(main)}" if main else ""


def _contents(project: Project) -> str:
    """Folders say more than files, and a workspace's packages more than the folder of them."""
    parts = project.folders_with("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
    paths = [path for path in project.files if path[0] != "."]
    folders = {path.partition("/")[0] for path in paths if "/" in path}
    folders -= {part.partition("/")[0] for part in parts}
    names = [*parts, *sorted(folders, key=lambda name: (name in ASIDE, name))]
    names += [p for p in paths if "/" not in p and not USUAL_FILE.search(p)]
    return f"Holds {', '.join(names[:NAMES_SHOWN])}" if names else ""
