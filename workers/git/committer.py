"""Commits in the owner's name, signed if their own commits are."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from hq_core.base.errors import Refused
from workers.base.git_command import ANY_EXIT, Git, as_text, git_error
from workers.git.mirror import Mirror
from workers.git.repository import as_message, commit_tree, signature

SETTINGS = r"^(user\.(name|email)|commit\.gpgsign)$"
FALSE = ("false", "no", "off", "0", "")


@dataclass(frozen=True)
class Committer:
    bench: Git
    identity: Mapping[str, str]
    signer: Git | None = None  # git with the owner's settings, if they sign

    @classmethod
    def owner(cls, bench: Git, mirror: Mirror) -> Self:
        """An owner with no git identity commits as HQ."""
        theirs = mirror.owners_git()
        found = theirs("config", "-z", "--get-regexp", SETTINGS, ok=ANY_EXIT)
        # To git, a key with no value is true.
        rows = (as_text(record).partition("\n") for record in found.records)
        settings = {key: value if has_value else "true" for key, has_value, value in rows}
        name, email = settings.get("user.name"), settings.get("user.email")
        signs = settings.get("commit.gpgsign", "").lower() not in FALSE
        identity = signature(name, email) if name and email else signature()
        return cls(bench, identity, theirs if signs else None)

    def commit(
        self, tree: str, *parents: str, message: str, author: Mapping[str, str] | None = None
    ) -> str:
        by = {**self.identity, **(author or {})}
        if self.signer is None:
            return commit_tree(self.bench, tree, *parents, message=message, by=by)
        signed = self._signed(self.signer, tree, parents, message, by)
        return self.bench("hash-object", "-w", "-t", "commit", "--stdin", feed=signed).text

    def _signed(
        self, signer: Git, tree: str, parents: Sequence[str], message: str, by: Mapping[str, str]
    ) -> bytes:
        """git signs in the owner's repository and as its user, where their key and settings are.

        It gets a temporary store of objects, so nothing is written to that repository.
        """
        named = "".join(f"{name}\n" for name in (tree, *parents)).encode()
        pack = self.bench("pack-objects", "-q", "--stdout", feed=named).raw
        options = [word for parent in parents for word in ("-p", parent)]
        with tempfile.TemporaryDirectory(prefix="hq-signing-") as objects:
            if signer.launcher:
                os.chown(objects, signer.folder.stat().st_uid, -1)
            # gpg finds a key by the owner's name, which under locale C it cannot read.
            env = {**by, "GIT_OBJECT_DIRECTORY": objects, "LC_ALL": "C.UTF-8"}
            signer("unpack-objects", "-q", feed=pack, env=env)
            arguments = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S", *options, tree)
            made = signer(*arguments, feed=as_message(message), env=env, ok=ANY_EXIT)
            if made.code:
                raise Refused(
                    f"Your commits are signed, and git could not sign this one "
                    f"({git_error(made.errors)}): unlock the key in your agent, then try again."
                )
            return signer("cat-file", "commit", made.text, env=env).raw
