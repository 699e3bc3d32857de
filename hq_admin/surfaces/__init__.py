"""Setting up a surface and its forge."""
