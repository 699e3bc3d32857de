"""Following a pull request: its checks, its reviews and others' pushes."""
