"""A module for each kind of job. `runners.py` lists them."""
