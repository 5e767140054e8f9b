"""The default mention model, and ensembles."""
