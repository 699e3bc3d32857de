"""Calling any model API: each request is bounded, reserved, sent once and settled.

No other package imports pydantic-ai or a vendor's client.
"""
