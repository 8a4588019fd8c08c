"""From texts and options to results: reading their layout, choosing a way to decode, and writing them back."""
