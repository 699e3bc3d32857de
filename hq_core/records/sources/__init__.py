"""Sources of outside events: their kinds, and which work came from them."""
