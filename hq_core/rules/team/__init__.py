"""Specifying work, and starting and ending the runs of producers and roles."""
