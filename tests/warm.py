"""Imported once by the process from which a crew's workers are forked."""

from workers.pool import warm_up

warm_up()
