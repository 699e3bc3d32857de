"""Reading, installing and calling skills and plugins."""
