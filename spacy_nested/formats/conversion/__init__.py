"""From one format to another, with edited labels and splits."""
