"""From the options of `hq action add` to a ready-made action's definition."""

from collections.abc import Mapping, Sequence

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.records.actions.definition import Definition
from hq_core.records.actions.ready_made import (
    channel_definition,
    comment_definition,
    hook_definition,
    mail_definition,
)
from workers.actions.definitions import refuse_secret_values

KINDS = ("smtp", "comment", "channel", "https")
OPTIONS = (*KINDS, "sender", "user")


def ready_made_definition(
    tx: Tx,
    settings: Settings,
    chosen: Mapping[str, str],
    has_surface: bool,
    command: Sequence[str],
    about: str,
    arguments: Sequence[str],
    secrets: Sequence[str],
    seconds: int,
    check: str,
    target: str,
    way_back: str,
) -> Definition:
    kinds = [kind for kind in KINDS if kind in chosen]
    if len(kinds) != 1 or command or check:
        raise Refused(
            "Give one of --smtp, --comment, --channel and --https, with no command or --check."
        )
    (kind,), secret = kinds, secrets[0] if secrets else ""
    if len(secrets) > (kind != "comment"):
        raise Refused(f"--{kind} takes {'no' if kind == 'comment' else 'one'} --secret.")
    if kind != "smtp" and len(chosen) > 1:
        raise Refused("--from and --user go only with --smtp.")
    if kind != "https" and (arguments or has_surface or target or way_back):
        raise Refused(f"--{kind} takes no --arg, --surface, --target or --way-back.")
    refuse_secret_values(settings, *chosen.values(), about, target, way_back, *arguments)
    if kind == "smtp":
        if not (secret and "sender" in chosen):
            raise Refused("--smtp needs --from ADDRESS, and --secret with the password's name.")
        made = mail_definition(chosen[kind], chosen["sender"], secret, chosen.get("user", ""))
    elif kind == "comment":
        made = comment_definition(tx, chosen[kind])
    elif kind == "channel":
        made = channel_definition(chosen[kind], secret)
    else:
        made = hook_definition(chosen[kind], secret, arguments)
    about = f"{made.about} {about}".strip()
    return made.model_copy(
        update={"about": about, "target": target, "way_back": way_back, "seconds": seconds}
    )
