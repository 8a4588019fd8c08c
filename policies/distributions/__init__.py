"""Distributions over keep-masks."""
