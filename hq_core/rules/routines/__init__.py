"""Work that is filed on a schedule."""
