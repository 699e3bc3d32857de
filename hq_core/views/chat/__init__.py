"""Cards, the digest, the welcome, "typing", and the conversation as the producer reads it."""
