"""The `nested_mentions` component and its two model families."""
