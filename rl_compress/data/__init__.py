"""Readers, downloads, prepared corpora and batching."""
