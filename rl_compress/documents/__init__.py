"""Documents and marked-up records, to prose and back."""
