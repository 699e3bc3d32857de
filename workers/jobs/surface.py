"""Does what the owner asked of a surface from the chat, through the commands' own use cases."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import DELIVERABLE_BYTES, MIB
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form
from hq_core.model.delivery import Surface
from hq_core.model.surfaces import Errand, RecipeDraft, SurfaceRequest
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.addresses import is_ssh
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import find_surface, lacks_first_recipe, recipe_of
from hq_core.rules.surfaces.access import ask_for_token, show_deploy_key
from hq_core.rules.surfaces.drafts import offer_recipe, was_offered
from hq_core.rules.surfaces.recipes import RecipeChanges, set_recipe
from hq_core.rules.surfaces.reports import file_first_task, report_trial, route_line
from hq_core.rules.surfaces.requests import Wish, end_request, show
from workers.base.deploy_keys import public_half
from workers.base.forge_tokens import setting_names
from workers.base.git_address import address_of
from workers.base.job_context import JobContext
from workers.projects.description import describe
from workers.projects.project import Project
from workers.projects.proposal import propose
from workers.projects.survey import survey
from workers.projects.version_changes import follow_versions
from workers.projects.wishes import as_asked
from workers.sandbox.toolchain_supply import supply
from workers.surfaces.access import NeedsAccess, Unreachable, find_hosting, noticing_denials
from workers.surfaces.adding import Choices, add_repository, try_proposal
from workers.surfaces.copies import publish_project, write_archives
from workers.surfaces.new_projects import ABOUT, begin_if_empty, start_project
from workers.workspace.diffstat import store_files
from workers.workspace.mirrors import fetch_base
from workers.workspace.recipe_trial import try_draft, try_on_base

# It runs in the job's last write, and returns the text of the request's message.
Report = Callable[[Tx], str]


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        wish = Wish.model_validate(_request(tx, context).wish)
        surface = tx.scalar(select(Surface).filter_by(id=context.job.surface_id))
    if not wish.location:
        report = _do(context, wish, surface)
    else:
        try:
            with noticing_denials():
                report = _do(context, wish, surface)
        except NeedsAccess as need:
            _ask_for_access(context, wish.location, need)
            return
        except Unreachable as failure:
            report = partial(
                phrase, key="surface-unreachable", url=wish.location, said=str(failure)
            )
    context.require_wanted()
    with context.finish() as tx:
        end_request(tx, _request(tx, context), report(tx))


def _do(context: JobContext, wish: Wish, surface: Surface | None) -> Report:
    return ERRANDS[wish.errand](context, wish, surface) if surface else _make(context, wish)


def _make(context: JobContext, wish: Wish) -> Report:
    db, settings, scratch = context.db, context.settings, context.scratch
    if wish.errand is Errand.NEW:
        return _started(
            context, wish, start_project(db, settings, scratch, wish.name, wish.toolchains)
        )
    if wish.errand is not Errand.ADD:
        raise Refused(f"{wish.name} has been removed.")
    progress = partial(_progress, context, wish)
    progress("fetching", wish.location)
    chosen = Choices(hosting=find_hosting(settings, wish.location), must_push=True)
    was_empty = begin_if_empty(settings, scratch, wish.location, None)
    surface, proposal = add_repository(db, settings, wish.name, wish.location, chosen, progress)
    outcomes, left_out = try_proposal(db, settings, scratch, surface, proposal, progress)

    def report(tx: Tx) -> str:
        notes = [phrase(tx, "surface-was-empty")] if was_empty else []
        notes += [
            phrase(tx, "surface-substitute", asked=a, used=u)
            for a, u in proposal.substitutes.items()
        ]
        notes += [phrase(tx, "surface-unread", path=p, fault=f) for p, f in proposal.unread.items()]
        notes += [phrase(tx, "surface-left-out", command=command) for command in left_out]
        return report_trial(tx, wish, outcomes, notes)

    return report


def _started(context: JobContext, wish: Wish, surface: Surface) -> Report:
    def report(tx: Tx) -> str:
        file_first_task(tx, wish)
        return phrase(tx, "surface-started", name=surface.name)

    return report


def _check(context: JobContext, wish: Wish, surface: Surface) -> Report:
    progress = partial(_progress, context, wish)
    if wish.changes:
        surface = _change_recipe(context, wish, RecipeChanges(**wish.changes))
    outcomes = try_on_base(context.db, context.settings, context.scratch, surface, progress)
    return lambda tx: report_trial(tx, wish, outcomes)


def _change_recipe(context: JobContext, wish: Wish, changes: RecipeChanges) -> Surface:
    """A version that cannot be had leaves the recipe as it was."""
    supply(changes.applied_to(Recipe()).toolchains)
    with context.write() as tx:
        set_recipe(
            tx, surface := find_surface(tx, wish.name), changes.applied_to(recipe_of(surface))
        )
    return surface


def _propose(context: JobContext, wish: Wish, surface: Surface) -> Report:
    """The role's draft, or else what the project's files suggest."""
    project = Project.at(*fetch_base(context.db, context.settings, surface))
    about = describe(project)
    with context.write(wake=False) as tx:
        draft, surface = tx.get(RecipeDraft, wish.task_id), find_surface(tx, wish.name)
        if surface.about in (ABOUT, ""):
            surface.about = about
    values = (
        draft.changes if draft else propose(project, {}).recipe.model_dump(exclude_defaults=True)
    )
    changes = RecipeChanges(**values)
    with context.db.read() as tx:
        is_moot = was_offered(tx, wish.goal_id, surface, changes) or not lacks_first_recipe(surface)
    if is_moot or not (changes.setup or changes.checks):
        return lambda tx: ""
    recipe = changes.applied_to(recipe_of(surface))
    outcomes = try_draft(context.db, context.settings, context.scratch, surface, recipe)

    def report(tx: Tx) -> str:
        preface = phrase(tx, "recipe-first", name=wish.name)
        if not offer_recipe(tx, wish.goal_id, surface, changes, outcomes, preface):
            say(tx, phrase(tx, "surface-no-checks", name=wish.name), goal_id=wish.goal_id)
        return ""

    return report


def _versions(context: JobContext, wish: Wish, surface: Surface) -> Report:
    """Only a version that the files have changed counts, so the owner's own choice stands."""
    wishes = survey(Project.at(*fetch_base(context.db, context.settings, surface))).toolchains
    changed = [each for each in wishes if surface.asked_versions.get(each.name) != each.text]
    found = follow_versions(recipe_of(surface), changed)

    def report(tx: Tx) -> str:
        def asks(key: str, source: str, asked: object) -> str:
            return phrase(tx, key, name=wish.name, file=source, asked=one_line(str(asked), 60))

        now = find_surface(tx, wish.name)
        if now.asked_versions != surface.asked_versions:  # Another job was quicker.
            return ""
        now.asked_versions = as_asked(wishes)
        for each in found.lacking:
            say(tx, asks("version-lacking", each.source, each), goal_id=wish.goal_id)
        if lines := [asks("version-changed", each.source, each) for each in found.followed]:
            changes = RecipeChanges(toolchains=list(found.recipe.toolchains))
            if found.recipe.setup != recipe_of(surface).setup:
                changes.setup = found.recipe.setup
            offer_recipe(tx, wish.goal_id, now, changes, [], "\n".join(lines))
        return ""

    return report


def _publish(context: JobContext, wish: Wish, surface: Surface) -> Report:
    if surface.location != wish.location:
        _progress(context, wish, "publishing", wish.location)
        hosting = find_hosting(context.settings, wish.location)
        publish_project(
            context.db, context.settings, context.scratch, surface, wish.location, hosting
        )
    return lambda tx: route_line(tx, find_surface(tx, wish.name), "published")


def _archive(context: JobContext, wish: Wish, surface: Surface) -> Report:
    files = write_archives(context.db, context.settings, context.scratch, surface)
    if any(file.stat().st_size > DELIVERABLE_BYTES for file in files):
        return lambda tx: phrase(
            tx, "surface-too-large", name=wish.name, most=DELIVERABLE_BYTES // MIB
        )
    blobs = store_files(context.db, {file.name: file.read_bytes() for file in files})

    def report(tx: Tx) -> str:
        for name, blob in blobs.items():
            say(tx, "", form=Form.DOCUMENT, file_name=name, blob=blob, goal_id=wish.goal_id)
        return phrase(tx, "surface-archived", name=wish.name)

    return report


# What each errand does once its surface exists. After a crash, adding goes on with the trial.
ERRANDS: dict[Errand, Callable[[JobContext, Wish, Surface], Report]] = {
    Errand.ADD: _check,
    Errand.NEW: _started,
    Errand.CHECK: _check,
    Errand.PROPOSE: _propose,
    Errand.VERSIONS: _versions,
    Errand.PUBLISH: _publish,
    Errand.ARCHIVE: _archive,
}


def _ask_for_access(context: JobContext, location: str, need: NeedsAccess) -> None:
    if is_ssh(location):
        key = public_half(context.settings, location)
        with context.finish() as tx:
            show_deploy_key(tx, _request(tx, context), key, str(need))
    elif location.startswith("http") and (address := address_of(location)):
        with context.finish() as tx:
            ask_for_token(tx, _request(tx, context), setting_names(address)[0], str(need))
    else:
        raise Refused(f"Its server does not let HQ in {need}: check HQ's rights there.")


def _progress(context: JobContext, wish: Wish, step: str, what: str) -> None:
    with context.write(wake=False) as tx:
        line = phrase(tx, f"surface-step-{step}", name=wish.name, what=what)
        show(tx, _request(tx, context), line)


def _request(tx: Tx, context: JobContext) -> SurfaceRequest:
    return tx.get_one(SurfaceRequest, context.job.subject_id)
