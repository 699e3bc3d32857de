"""Bash, Read, Write, Edit, Glob and Grep, which do their work inside a run's sandbox."""
