"""Cards, the digest and the welcome."""
