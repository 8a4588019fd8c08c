"""Rules of the form "if this word stays, so does that one". `catalogue` lists them, and `gather` finds them."""
