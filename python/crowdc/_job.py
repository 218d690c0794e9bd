"""What travels to a worker, and what the worker does with it."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from . import _native
from ._errors import RefusedError
from ._run import Limit
from ._scripts import with_constants
from ._settings import Settings, native_settings

if TYPE_CHECKING:
    from threading import Event

Option: TypeAlias = tuple[tuple[str, str], ...]
"""Each swept name with its value, as `--set` takes it."""


class Task(NamedTuple):
    """One run of a study. `option` is an index into the job's options."""

    option: int
    seed: int


class Result(NamedTuple):
    """What a run sends back: the bytes of the library's `Outcome`, and what the scripts have printed."""

    outcome: bytes
    printed: str


@dataclass(frozen=True)
class Job:
    """All that the runs of a study share."""

    options: list[Option]
    scripts: list[bytes]
    """For each option, the scripts with every file that they read. Options with the same files share one object."""
    limit: Limit
    settings: Settings
    is_surveyed: bool
    fingerprint: str = field(default_factory=lambda: _native.FINGERPRINT)

    def on_threads(self, threads: int) -> Job:
        return replace(self, settings={**self.settings, "threads": threads})

    def keys(self, tasks: Iterable[Task]) -> Iterator[str]:
        """For each task, a hash of all that decides its result. Host functions are not in it."""
        shared = self.fingerprint, self.limit, int(self.settings.get("budget_agents") or 0), self.is_surveyed
        digests = [
            hashlib.sha256(_scripts_for(scripts, option).to_bytes()).digest()
            for scripts, option in zip(self.scripts, self.options, strict=True)
        ]
        for option, seed in tasks:
            yield hashlib.sha256(repr((shared, digests[option], seed)).encode()).hexdigest()

    def program(self, option: int) -> _native.Program:
        return _program(self.scripts[option], self.options[option])


def _scripts_for(scripts: bytes, option: Option) -> _native.Scripts:
    return with_constants(_native.Scripts.from_bytes(scripts), dict(option))


@functools.lru_cache(maxsize=4)
def _program(scripts: bytes, option: Option) -> _native.Program:
    return _scripts_for(scripts, option).compile()


def simulate(job: Job, option: int, seed: int, stop: Event | None = None) -> Result:
    """Makes one run."""
    if job.fingerprint != _native.FINGERPRINT:
        raise RefusedError(
            "a worker has another build of crowdc, so its results could differ; install the same on all"
        )
    prints = []

    def watch(steps: int, printed: str) -> None:
        if stop and stop.is_set():
            raise RefusedError("the study has stopped")
        prints.append(printed)

    world = _native.World(job.program(option), native_settings({**job.settings, "seed": seed}))
    output = "report" if job.is_surveyed else "outcome"
    wanted = {"outputs": [output], "measures": [], "title": "", "replay_bytes": None}
    outputs = world.run(job.limit.end(world), wanted, watch)
    return Result(outputs[output], "".join(prints))
