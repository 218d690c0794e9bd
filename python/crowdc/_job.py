"""What travels to a worker, and what the worker does with it."""

from __future__ import annotations

import functools
import hashlib
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from . import _native
from ._errors import RefusedError
from ._run import Limit
from ._settings import Settings, native_settings

if TYPE_CHECKING:
    from threading import Event

Option: TypeAlias = tuple[tuple[str, str], ...]
"""Each swept name with its value, as `--set` takes it."""


class Task(NamedTuple):
    """One run of a study."""

    option: Option
    seed: int
    is_surveyed: bool


class Job:
    """All that the runs of a study share. `scripts` hold every file, so a worker reads none."""

    def __init__(self, scripts: _native.Scripts, limit: Limit, settings: Settings) -> None:
        self.fingerprint = _native.FINGERPRINT
        self.scripts, self.limit, self.settings = scripts.to_bytes(), limit, settings
        self.digest = hashlib.sha256(self.scripts).hexdigest()

    def key(self, task: Task) -> str:
        parts = (
            self.fingerprint,
            self.digest,
            self.limit,
            int(self.settings.get("budget_agents") or 0),
            task,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def program_for(scripts: _native.Scripts, option: Option) -> _native.Program:
    for name, value in option:
        scripts = scripts.constant(name, value)
    return scripts.compile()


@functools.lru_cache(maxsize=4)
def _program(scripts: bytes, option: Option) -> _native.Program:
    return program_for(_native.Scripts.from_bytes(scripts), option)


def simulate(job: Job, option: Option, seed: int, is_surveyed: bool, stop: Event | None = None) -> bytes:
    """Makes one run, and returns its outcome."""
    if job.fingerprint != _native.FINGERPRINT:
        raise RefusedError(
            "a worker has another build of crowdc, so its results could differ; install the same on all"
        )

    def watch(steps: int, printed: str) -> None:
        if stop and stop.is_set():
            raise RefusedError("the study has stopped")

    world = _native.World(_program(job.scripts, option), native_settings({**job.settings, "seed": seed}))
    return world.outcome(job.limit.end(world), option, is_surveyed, watch)
