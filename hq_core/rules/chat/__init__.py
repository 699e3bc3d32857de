"""The other buttons of a merge line."""
