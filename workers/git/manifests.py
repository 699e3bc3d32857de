"""Files that hold a project's dependencies as well as the settings of its checks."""

import configparser
import json
import posixpath
import tomllib

MANIFESTS = ("package.json", "pyproject.toml", "setup.cfg")
NODE_KEYS = ("scripts", "jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig", "xo")
PACKAGING = ("poetry", "uv", "pdm", "setuptools", "setuptools_scm", "flit", "metadata", "options")


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in MANIFESTS


def check_settings(path: str, content: bytes) -> object:
    """The part that can change what a check does. Of a broken file, that is all of it."""
    text = content.decode("utf-8-sig", errors="replace")
    try:
        if path.endswith(".json"):
            whole = json.loads(text or "{}")
            return {key: whole[key] for key in NODE_KEYS if key in whole}
        if path.endswith(".toml"):
            sections = dict(tomllib.loads(text).get("tool", {}))
        else:
            (parser := configparser.RawConfigParser()).read_string(text)
            sections = {name: dict(parser[name]) for name in parser.sections()}
    except (ValueError, TypeError, RecursionError, configparser.Error):
        return content
    return {name: each for name, each in sections.items() if name.split(".")[0] not in PACKAGING}
