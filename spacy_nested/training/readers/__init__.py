"""Corpus readers and augmenters for training configs."""
