"""Checks that run no test, known by their text. One that is not known here counts as a test."""

import re

_LAUNCHER = r"(?:\w+=\S*|\S*python[\d.]* -m|(?:uv|poetry|pdm) run|uvx|npx|bunx|corepack|\w+ exec)"
_TOOL = (
    r"ruff|flake8|pylint|black|isort|mypy|(?:based)?pyright|ty check|lint-imports|bandit|codespell"
    r"|eslint|oxlint|biome|prettier|stylelint|xo|standard|(?:vue-)?tsc\b.*--noEmit|svelte-check"
    r"|go vet|gofmt|golangci-lint|staticcheck|cargo (?:clippy|fmt|check)|rubocop|phpstan"
    r"|shellcheck|yamllint|markdownlint|hadolint"
    r"|(?:make|just|(?:npm|pnpm|yarn|bun)(?: run)?) (?:lint|type-?check|format:check)(?=\s*$)"
)
_LINT = re.compile(rf"(?:{_LAUNCHER} )*(?:\S*/)?(?:{_TOOL})(?: .*)?|cd \S+")


def only_lints(command: str) -> bool:
    parts = (" ".join(part.split()) for part in re.split(r"[;&|\n]+", command))
    return all(_LINT.fullmatch(part) for part in parts if part)
