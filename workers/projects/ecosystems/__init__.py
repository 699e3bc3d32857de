"""What each language's own files say about setting a folder up and checking it."""
