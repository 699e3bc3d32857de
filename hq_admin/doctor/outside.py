"""What HQ reaches: Telegram, the models' providers, and the surfaces. No request costs money."""

from collections.abc import Iterator
from pathlib import Path

from hq_admin.accounts.checks import Verdict, check_model, check_telegram_token
from hq_admin.accounts.first_run import require_accounts
from hq_admin.doctor.findings import Finding, Level
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting
from hq_core.records.budgets.providers import provider_name
from hq_core.records.delivery.kept import is_kept
from hq_core.records.delivery.surfaces import recipe_of
from workers.base.git_command import ANY_EXIT, Git
from workers.forges.connect import check_token
from workers.workspace.mirrors import mirror_of

GIT_SECONDS = 30
NO_SUCH_REF = 2


def telegram(settings: Settings, *, is_paired: bool) -> Iterator[Finding]:
    require_accounts(settings, "telegram_token")
    yield Finding(Level.OK, "telegram", f"The token is @{check_telegram_token(settings)}'s.")
    if not is_paired:
        fix = "open the link that `hq up` prints, or set HQ_OWNER_ID."
        yield Finding(Level.WARNING, "telegram", "The bot has no owner yet.", fix)


def model(settings: Settings, name: str) -> Iterator[Finding]:
    provider = f"The provider {provider_name(name)}"
    match check_model(settings, name):
        case Verdict.WORKS:
            yield Finding(Level.OK, "models", f"{provider} takes the key for {name}.")
        case Verdict.LISTED:
            yield Finding(Level.OK, "models", f"{provider} answers, and lists {name}.")
        case Verdict.UNLISTED:
            fix = "correct the model's name, unless the provider knows it as an alias."
            yield Finding(Level.WARNING, "models", f"{provider} does not list {name}.", fix)
        case Verdict.ANSWERS:
            what = f"{provider} answers. It counts no tokens, so only a run can try {name}."
            yield Finding(Level.OK, "models", what)


def surface(settings: Settings, found: Surface, hosting: Hosting | None) -> Iterator[Finding]:
    subject = f"surface {found.name}"
    mirror = mirror_of(settings, found)
    place = mirror.location
    if is_kept(found.location):
        mirror.fetch()
    listing = Git(Path("/"), place.env, ("timeout", str(GIT_SECONDS)))(
        "ls-remote", "--exit-code", *place.reached_by("upload-pack"),
        "--", place.address, f"refs/heads/{found.branch}",
        ok=ANY_EXIT,
    )  # fmt: skip
    if listing.code == NO_SUCH_REF:
        raise Refused(f"{place} has no branch {found.branch}: restore that branch.")
    if listing.code:
        raise place.unreachable(listing.errors)
    token = f", and {check_token(settings, found, hosting)}" if hosting else ""
    if found.setup_failure:
        what = f"Its setup failed when it last ran on the base ({found.setup_failure})."
        fix = f"correct that, and run `hq surface check {found.name}`."
        yield Finding(Level.FAULT, subject, what, fix)
    else:
        yield Finding(Level.OK, subject, f"{place} has the branch {found.branch}{token}.")
    if not recipe_of(found).checks:
        fix = f"hq surface set {found.name} --check COMMAND"
        yield Finding(Level.ADVICE, subject, "It has no check, so work on it lands untried.", fix)
