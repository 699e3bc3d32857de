"""What goes with a merge line: its other buttons, details and pictures. Also the owner's city."""
