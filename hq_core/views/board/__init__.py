"""The board, the graph, a task's dossier and search."""
