"""What every layer uses: errors, limits, settings, storage and templates."""
