"""The systems meant for use: `neural`, and the log-linear `joint`."""
