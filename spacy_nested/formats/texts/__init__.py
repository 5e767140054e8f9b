"""Plain texts to annotate."""
