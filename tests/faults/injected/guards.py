"""Ways to switch one of HQ's guards off, to show that the checker can fail."""

from dataclasses import replace


def snapshots():
    from hq_core.rules.team import incarnations

    incarnations.snapshot_work = lambda *_: None


def budgets():
    from hq_core.rules.budgets import ledger, shortages

    balances = ledger.balances

    def boundless(*arguments, **options):
        return [
            replace(each, budget=each.budget + 1000) for each in balances(*arguments, **options)
        ]

    ledger.balances = shortages.balances = boundless


SWITCHES = {"snapshots": snapshots, "budgets": budgets}
