"""Model files: their format, finding them, and the bundled ones."""
