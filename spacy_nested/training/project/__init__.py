"""Writing and packaging a spaCy project."""
