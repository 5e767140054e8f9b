"""From tags, parses and mentions to pairs of phrases that could be apposed."""
