"""Metrics, error detection, comparison, reports and rating sheets."""
