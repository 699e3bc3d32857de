"""Guiding a run under way: phases, remarks, the quiet window, pauses and takeover."""
