"""Clients of GitHub and Gitea, and the routes by which work lands."""
