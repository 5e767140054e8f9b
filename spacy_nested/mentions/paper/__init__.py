"""The tagger of Katiyar and Cardie (2018), and its baselines."""
