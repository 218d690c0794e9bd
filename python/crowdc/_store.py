"""The finished runs of a study, from which it goes on after it was stopped."""

import hashlib
import os
import uuid
from pathlib import Path

from ._job import Job, Result, Task
from ._scripts import StrPath
from ._settings import is_repeatable

# No UTF-8 text has this byte.
_SEPARATOR = b"\xff"

# The finished runs of this process's unfinished studies, by their keys.
_left_over: dict[str, Result] = {}


class Store:
    """A folder with a file for each run, named by a hash of all that decides the run's result.

    A file appears whole or not at all, so any number of studies may share the folder, and may be killed at any time.
    """

    def __init__(self, folder: StrPath) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Result | None:
        """A file that a power cut has damaged counts as missing."""
        try:
            stored = (self._folder / f"{key}.run").read_bytes()
        except FileNotFoundError:
            return None
        checksum, content = stored[:32], stored[32:]
        if checksum != _checksum(key, content):
            return None
        printed, outcome = content.split(_SEPARATOR, 1)
        return Result(outcome, printed.decode())

    def put(self, key: str, result: Result) -> None:
        content = result.printed.encode() + _SEPARATOR + result.outcome
        draft = self._folder / f".{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(_checksum(key, content) + content)
            os.replace(draft, self._folder / f"{key}.run")
        finally:
            draft.unlink(missing_ok=True)


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


class Ledger:
    """The results of one study. It begins with those that the store has, or that a stopped study has left over."""

    def __init__(self, job: Job, tasks: list[Task], store: Store | None) -> None:
        self.tasks, self._store = tasks, store
        self.results: dict[Task, Result] = {}
        self._keys = dict(zip(tasks, job.keys(tasks), strict=True)) if is_repeatable(job.settings) else {}
        for task, key in self._keys.items():
            if store and (result := store.get(key)):
                self.results[task] = result
            elif result := _left_over.get(key):
                self.add(task, result)

    def add(self, task: Task, result: Result) -> None:
        self.results[task] = result
        if key := self._keys.get(task):
            _left_over[key] = result
            if self._store:
                self._store.put(key, result)

    def close(self) -> None:
        """The study has all its runs, so nothing is left over."""
        for key in self._keys.values():
            _left_over.pop(key, None)
