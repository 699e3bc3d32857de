"""The `hq` command. Each module here adds its own, and imports what they need lazily."""

import click

SECTIONS = {
    "Start": "demo up surface login doctor",
    "Every day": "say board show tasks merge answer branch undo cancel stop pause resume away",
    "Money": "budget costs price providers logout",
    "The team": "goal role memory doc skill plugin routine settings trial",
    "Connections": "secret lookup action mcp source send",
    "A closer look": "runs transcript steering take release move",
    "Moving in and out": "survey import export backup restore",
    "Servers": "service health migrate bot dispatcher worker dashboard",
}


class SectionedGroup(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        places = {name: title for title, names in SECTIONS.items() for name in names.split()}
        rows: dict[str, list[tuple[str, str]]] = {}
        width = max(map(len, self.commands))
        for name in dict.fromkeys([*places, *self.list_commands(ctx)]):
            if (command := self.commands.get(name)) and not command.hidden:
                summary = command.get_short_help_str(formatter.width - width - 4)
                rows.setdefault(places.get(name, "More"), []).append((name.ljust(width), summary))
        for title, commands in rows.items():
            with formatter.section(title):
                formatter.write_dl(commands)


@click.group(
    cls=SectionedGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="hq-agents")
def hq() -> None:
    """A team of AI agents for one person. Start with `hq demo`, then `hq up`."""
