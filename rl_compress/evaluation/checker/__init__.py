"""Judging a compression with no reference: its grammar, its meaning and its errors."""
