"""The formats of published corpora."""
