"""HQ's own tools for agents. Each class in this folder is offered to the runs that it suits."""
