"""`hq doctor`: the checks, and what to do about each finding."""
