"""The owner's absence, and work that HQ started by itself."""
