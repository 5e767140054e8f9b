"""Every English rule and word list."""
