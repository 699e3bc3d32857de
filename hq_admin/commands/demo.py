from hq_admin.commands import hq


@hq.command()
def demo() -> None:
    """Watch the whole path on a sample repository, with no account."""
    from hq_admin.demo.show import show_demo

    show_demo()
