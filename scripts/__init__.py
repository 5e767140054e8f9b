"""The steps that rebuild the bundled pipelines: `python -m scripts.bundle`."""
