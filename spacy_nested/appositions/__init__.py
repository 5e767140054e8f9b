"""Appositions, after Radford and Curran (2013)."""
