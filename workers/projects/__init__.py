"""Reading a project's files: what it is, which toolchains it needs, and how it is checked."""
