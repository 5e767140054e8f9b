"""The `coreference` component, which joins mentions into entities, and its model."""
