import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option, writing
from hq_admin.output import echo, echo_json


@hq.command()
@click.option("--language", metavar="en|ru|auto", help="With auto, that of the Telegram client.")
@click.option("--zone", metavar="NAME", help="A time zone, such as Europe/Berlin.")
@click.option("--quiet", metavar="23:00-08:00|off", help="Hours in which nothing makes a sound.")
@click.option("--digest", metavar="09:00|off", help="When the daily digest comes.")
@json_option
def settings(as_json: bool, **given: str | None) -> None:
    """Show or change the language, the time zone, quiet hours and the digest."""
    from hq_core.records.chat.language import phrase
    from hq_core.records.chat.settings import change_setting, current_settings

    with writing() as tx:
        for name, value in given.items():
            if value is not None:
                change_setting(tx, name, value)
        values = current_settings(tx)
        shown = phrase(tx, "settings", **values)
    if as_json:
        echo_json(values)
    else:
        echo(shown)
