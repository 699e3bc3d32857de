"""The files and forges behind import, export and restore."""
