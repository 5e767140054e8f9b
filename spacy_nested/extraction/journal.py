"""The finished batches of a run, kept beside its output so that a later run can go on from them.

After the signature come frames, each a length and then compressed MessagePack. The first says what
the run is of. A frame that a kill or a power cut has torn fails zlib's check, and ends the journal.
"""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import srsly

from spacy_nested.errors import InputError
from spacy_nested.extraction.runner import FinishedBatch, InputDigest

_SIGNATURE = b"spacy-nested extract, unfinished\n"
_LENGTH_BYTES = 8


class Journal:
    """Opening one makes its file if need be, and keeps other runs from it until `close`."""

    def __init__(self, output: Path):
        self.path = output.with_name(f"{output.name}.partial")
        self._new_folders = list(takewhile(lambda folder: not folder.exists(), output.parents))
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            self._file = open(self.path, "r+b", buffering=0, opener=_open_private)  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", output) from None
        try:
            self._claim(output)
        except InputError:
            self._file.close()
            raise

    def _claim(self, output: Path) -> None:
        try:
            if hasattr(os, "lockf"):
                os.lockf(self._file.fileno(), os.F_TLOCK, 0)
        except (BlockingIOError, PermissionError):
            raise InputError("another run is writing this file", output) from None
        except OSError:
            pass  # Some network file systems have no locks.
        # A power cut can leave zeros where the first write should be.
        if not _SIGNATURE.startswith(self._file.read(len(_SIGNATURE)).rstrip(b"\0")):
            raise InputError(f"is in the way of the work on {output.name}; move it", self.path)

    def read_identity(self) -> dict[str, Any] | None:
        """What `start` was given, or None if there is no earlier run."""
        return next(self._read_frames(), None)

    def start(self, identity: Mapping[str, Any]) -> None:
        """Forget any earlier run."""
        self._file.seek(0)
        self._file.truncate()
        self._write(_SIGNATURE + _make_frame(identity))

    def read_batches(self) -> Iterator[FinishedBatch]:
        """After the last, `append` goes on from there."""
        frames = self._read_frames()
        next(frames, None)
        for source, *rest in frames:
            yield FinishedBatch(InputDigest(*source), *rest)
        self._file.truncate()

    def append(self, batch: FinishedBatch) -> None:
        self._write(_make_frame([list(batch.source), *batch[1:]]))

    def close(self, *, keep: bool) -> None:
        self._file.close()
        if not keep:
            self.path.unlink(missing_ok=True)
            with suppress(OSError):
                for folder in self._new_folders:
                    folder.rmdir()

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", self.path) from None

    def _read_frames(self) -> Iterator[Any]:
        size = os.fstat(self._file.fileno()).st_size
        end = self._file.seek(len(_SIGNATURE))
        while 0 < (length := int.from_bytes(self._file.read(_LENGTH_BYTES))) <= size - end:
            try:
                frame = zlib.decompress(self._file.read(length))
            except zlib.error:
                break
            end = self._file.tell()
            yield srsly.msgpack_loads(frame)
        self._file.seek(end)


def _open_private(path: str, flags: int) -> int:
    # It holds the user's texts, whoever may read the output.
    return os.open(path, flags | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)


def _make_frame(value: Any) -> bytes:
    data = zlib.compress(srsly.msgpack_dumps(value), level=1)
    return len(data).to_bytes(_LENGTH_BYTES) + data
