"""An action's way from a request, through the owner's tap, to its result."""
