"""The systems of Radford and Curran (2013), other than `joint`. Importing registers them."""

from spacy_nested.appositions.paper import marks, patterns, phrase, rules

__all__ = ["marks", "patterns", "phrase", "rules"]
