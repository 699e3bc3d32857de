"""Surfaces, snapshots, reviews and operations."""
