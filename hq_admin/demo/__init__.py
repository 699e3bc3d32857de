"""`hq demo`: one request from start to finish, with a scripted model."""
