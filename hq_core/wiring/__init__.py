"""Plain lists that join the subjects: steps, job kinds, buttons and briefings."""
