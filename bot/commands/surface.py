from bot.commands import asked_goal, command
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.surfaces import Errand
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import propose
from hq_core.records.delivery.surfaces import find_surface
from hq_core.rules.surfaces.drafts import say_started, start_repair
from hq_core.rules.surfaces.proposals import AddProposal, NewProposal, PublishProposal
from hq_core.rules.surfaces.requests import Wish, start_request


@command("surface", "menu-surface")
def surface(tx: Tx, argument: str) -> str | None:
    goal = asked_goal(tx)
    verb, *words = argument.split() or [""]
    match verb.lower(), words:
        case "", []:
            return phrase(tx, "surface-usage")
        case "add", [name, url]:
            AddProposal(goal_id=goal.id, name=name, url=url).make(tx, goal)
        case "add", [url]:
            AddProposal(goal_id=goal.id, url=url).make(tx, goal)
        case "new", [name]:
            NewProposal(goal_id=goal.id, name=name).make(tx, goal)
        case "publish", [name, url]:
            propose(tx, PublishProposal(goal_id=goal.id, surface=name, url=url))
        case "check" | "archive" as errand, [name]:
            start_request(tx, Wish(errand=Errand(errand), goal_id=goal.id, name=name))
        case "fix", [name]:
            say_started(tx, start_repair(tx, goal.id, find_surface(tx, name)))
        case _:
            raise Refused(phrase(tx, "surface-usage"))
    return None
