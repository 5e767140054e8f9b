"""Output for people: the terminal tree, tables and HTML pictures."""
