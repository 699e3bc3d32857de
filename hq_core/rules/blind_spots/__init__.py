"""Finding what nobody asked about: stalled work, broken promises, odd spending."""
