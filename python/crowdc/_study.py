"""Studies: a run for each option and seed."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._data import Functions
from ._errors import ArgumentError, Error, StudyError, diagnostics_of, warn
from ._executors import Dispatch, workers_for
from ._job import Job, Task, program_for
from ._program import compiled
from ._progress import Progress
from ._results import Design, Study
from ._run import Limit
from ._scripts import Constants, Files, Gathered, Sources, StrPath
from ._settings import Settings, is_repeatable, native_settings, whole
from ._store import Store

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client

MAX_RUNS = 1_000_000

# The finished runs of the last study that was stopped, by their keys, for the next to go on from.
_left_over: dict[str, bytes] = {}


def study(
    scripts: Sources,
    *,
    seeds: Iterable[int],
    sweep: Mapping[str, Iterable[Any]] | None = None,
    executor: Executor | Client | None = None,
    store: StrPath | None = None,
    report: bool = True,
    files: Files | None = None,
    set: Constants | None = None,
    dt: float | None = None,
    duration: float | None = None,
    steps: int | None = None,
    functions: Functions | None = None,
    threads: int | None = None,
    interpreted: bool = False,
    budget_agents: int | None = None,
    progress: bool | None = None,
) -> Study:
    raise NotImplementedError
