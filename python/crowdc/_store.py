"""The finished runs of a study, from which it goes on after it was stopped."""

import hashlib
import os
import uuid
from pathlib import Path

from ._scripts import StrPath


class Store:
    """A folder with a file for each run, named by a hash of all that decides the run's result.

    A file appears whole or not at all, so any number of studies may share the folder, and may be killed at any time.
    """

    def __init__(self, folder: StrPath) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> bytes | None:
        """A file that a power cut has damaged counts as missing."""
        try:
            stored = (self._folder / f"{key}.run").read_bytes()
        except FileNotFoundError:
            return None
        checksum, outcome = stored[:32], stored[32:]
        return outcome if checksum == _checksum(key, outcome) else None

    def put(self, key: str, outcome: bytes) -> None:
        draft = self._folder / f".{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(_checksum(key, outcome) + outcome)
            os.replace(draft, self._folder / f"{key}.run")
        finally:
            draft.unlink(missing_ok=True)


def _checksum(key: str, outcome: bytes) -> bytes:
    return hashlib.sha256(key.encode() + outcome).digest()
