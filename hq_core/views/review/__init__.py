"""A change as the owner reviews it: on the dashboard, and as one file in the chat."""
