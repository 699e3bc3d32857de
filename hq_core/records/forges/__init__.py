"""Pull requests, and what a forge says of them."""
