"""The part that runs inside the sandbox, on HQ's own interpreter.

It starts with every sandbox of an agent, so it imports little: HQ's limits, errors and system
calls, and the light parts of the standard library.
"""
