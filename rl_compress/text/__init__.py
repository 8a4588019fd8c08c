"""Sentences, parsing, alignment, and rebuilding text from a keep-mask."""
