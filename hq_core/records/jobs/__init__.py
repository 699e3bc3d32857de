"""Jobs, their leases, and the hosts that take them."""
