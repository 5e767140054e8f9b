"""Tokens to vectors, for any component."""
