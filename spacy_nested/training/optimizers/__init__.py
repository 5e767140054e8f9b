"""Optimizers that thinc lacks."""
