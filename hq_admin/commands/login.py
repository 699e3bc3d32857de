"""`hq login` and `hq logout`: the owner's own subscription in place of a metered key."""

import click

from hq_admin.commands import hq

service_argument = click.argument("service", type=click.Choice(["chatgpt"]))


@hq.command()
@service_argument
@click.option("--another-account", is_flag=True, help="Not the one that was signed in before.")
def login(service: str, another_account: bool) -> None:
    """Sign in to your ChatGPT plan. It also works on a server with no browser."""
    from hq_admin.accounts.chatgpt import sign_in
    from hq_admin.connect import database

    with database() as (settings, db):
        sign_in(db, settings, another_account=another_account)
    click.echo("To use it, name a model as MODEL@chatgpt in `hq role set` or HQ_ROLE_MODEL.")


@hq.command()
@service_argument
def logout(service: str) -> None:
    """End the sign-in to your ChatGPT plan, and forget its tokens."""
    from hq_admin.accounts.chatgpt import sign_out
    from hq_admin.connect import database

    with database() as (settings, db):
        click.echo(sign_out(db, settings))
