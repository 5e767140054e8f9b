"""The errors that a user can put right."""

from pathlib import Path


class InputError(ValueError):
    """Bad input, reported as `file:line: cause`."""

    def __init__(self, cause: str, path: Path | str | None = None, line: int | None = None):
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class PipelineError(ValueError):
    """A wrong setting, component order or saved model. The message says what to do."""
