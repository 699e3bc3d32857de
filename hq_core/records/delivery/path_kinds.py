"""Which paths are tests, which the checks run on, and which are generated. Only names decide."""

import posixpath
import re

from pathspec import GitIgnoreSpec

from hq_core.records.delivery.changed_files import PathKind
from hq_core.records.delivery.recipe import Recipe

# All are patterns as in .gitignore.
TESTS = """
    test/ tests/ Tests/ *.Tests/ __tests__/ __mocks__/ __snapshots__/ __fixtures__/ testdata/
    /spec/ /testing/ e2e/ cypress/ androidTest/ *-snapshots/ /features/**/*.feature
    test_*.* test-*.* *_test.* *-test.* *_tests.* *_spec.rb *.test.* *.spec.* *.test-d.ts *.cy.*
    test.* tests.* *Test.java *Tests.java *Test.kt *Test.php *Tests.cs *Tests.swift
    conftest.py *.bats *.snap *.ambr *.golden *.snapshot
    !.github/** !docs/** !requirements/** !test*requirements*.txt !requirements*.txt
"""
CHECKS = """
    Makefile GNUmakefile makefile justfile Justfile Taskfile.y*ml Rakefile /.ci/ /ci/
    /scripts/test /scripts/check /scripts/lint /script/test check*.sh lint*.sh run*tests*.*
    pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py .coveragerc mypy.ini .mypy.ini
    ruff.toml .ruff.toml .flake8 .pylintrc pyrightconfig.json .pre-commit-config.yaml
    jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* .mocharc.*
    playwright.config.* cypress.config.* karma.conf.* ava.config.* .nycrc* .c8rc* .taprc
    tsconfig*.json eslint.config.* .eslintrc* .eslintignore biome.json* .prettierignore
    .golangci.* staticcheck.conf clippy.toml .rspec .rubocop.yml phpunit.xml* phpstan.neon*
    package.json pyproject.toml setup.cfg
"""
GENERATED = """
    *.lock *.lockb *-lock.json *-lock.yaml npm-shrinkwrap.json go.sum go.work.sum pylock*.toml
    *.min.js *.min.css *.js.map *.css.map *.pb.go *_pb2.py *_pb2.pyi *_pb2_grpc.py *.g.dart
    *.generated.* *_generated.* *.gen.* *_gen.go generated/ __generated__/
    /dist/ /vendor/ node_modules/
"""
_RUNNERS = r"(?:(?:ba|z|da)?sh|python[\d.]*|node|tsx|ruby|perl|php|source|\.)"
# The file that a command runs. One that it only reads, as `mypy app.py` does, is code.
_SCRIPT = re.compile(
    rf"""(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?P<direct>[\w.-]*/[\w./-]+)(?![\w./-])
    |(?:^|[\s;&|(/]){_RUNNERS}\s+(?:-[eux]+\s+)*["']?(?P<given>[\w.][\w./-]*)""",
    re.VERBOSE,
)


class PathKinds:
    """The usual names, and a surface's own `tests` patterns, which outrank them."""

    def __init__(self, recipe: Recipe) -> None:
        self._own = GitIgnoreSpec.from_lines(recipe.tests)
        self._scripts = {script for check in recipe.checks for script in scripts_in(check)}
        self._usual = {
            PathKind.GENERATED: GitIgnoreSpec.from_lines(GENERATED.split()),
            PathKind.TEST: GitIgnoreSpec.from_lines(TESTS.split()),
            PathKind.CHECK: GitIgnoreSpec.from_lines(CHECKS.split()),
        }

    def of(self, path: str) -> PathKind:
        if (own := self._own.check_file(path).include) is not None:
            return PathKind.TEST if own else PathKind.CODE
        usual = (kind for kind, names in self._usual.items() if names.match_file(path))
        kind = next(usual, PathKind.CODE)
        return PathKind.CHECK if kind is PathKind.CODE and path in self._scripts else kind


def scripts_in(command: str) -> set[str]:
    """The paths that a shell command runs, as far as its text shows."""
    found = (match["direct"] or match["given"] for match in _SCRIPT.finditer(command))
    return set(map(posixpath.normpath, found))
