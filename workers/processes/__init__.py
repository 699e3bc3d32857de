"""The dispatcher's loop, the pool of workers, and the queues between them."""
