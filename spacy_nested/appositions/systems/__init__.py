"""The classifiers that choose among candidates."""
