"""Commented YAML configs, one per experiment."""
