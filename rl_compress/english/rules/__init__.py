"""Rules that say which words cannot go, for grammar's sake or for meaning's. English only."""
