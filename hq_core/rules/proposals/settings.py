"""One of the owner's settings."""

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, dry_run
from hq_core.records.chat.settings import change_setting, current_settings


class SettingProposal(Proposal):
    """Change a setting. name and value: language (en, ru or auto), quiet (hours with no sound, as
    22:00-08:00, or off), digest (the time of the daily summary, or off), zone (Europe/Berlin)."""

    called = "setting"
    name: str
    value: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        name = self.name.lower()
        with dry_run(tx):
            change_setting(tx, name, self.value)
            new = current_settings(tx)[name]
        if new == (old := current_settings(tx)[name]):
            raise Refused(f"{name} is {old} already: nothing would change.")
        old, new = (phrase(tx, "setting-value", value=each) for each in (old, new))
        return phrase(tx, "setting-proposal", name=name, old=old, new=new)

    def make(self, tx: Tx, goal: Goal) -> None:
        change_setting(tx, self.name, self.value)
