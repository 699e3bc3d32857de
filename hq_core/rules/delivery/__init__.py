"""From a submission, through checks and acceptance, to a merge and its undo."""
