"""Taggers over a Hugging Face encoder (Puzikov, 2021)."""
