"""Mirrors, clones, snapshots, and landing a commit."""
