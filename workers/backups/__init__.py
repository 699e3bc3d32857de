"""Making and keeping dumps of the database."""
