"""The web for roles. What comes from a site is downloaded and parsed inside a sandbox."""
