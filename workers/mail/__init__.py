"""Reading mail: a folder over IMAP, and each message in a sandbox."""
