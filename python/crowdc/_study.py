"""Studies: a run for each option and seed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._data import Functions
from ._design import Design, job_for
from ._errors import ArgumentError, Error, StudyError, UnfinishedWarning, warn
from ._executors import Dispatch, workers_for
from ._job import Job, Result, Task
from ._progress import Progress
from ._results import Study
from ._run import Limit
from ._scripts import Constants, Files, Gathered, Sources, StrPath
from ._settings import Settings
from ._store import Ledger, Store

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client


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
    """Makes a run for each seed and each mix of the values in `sweep`, as `crowdc run --seeds --sweep` does.

    The runs share `threads` threads of this process, or else all its cores. With an `executor`, which is a Dask client
    or any `concurrent.futures` executor, they go to its workers, and each has `threads` threads or one.

    After Ctrl-C or a `StudyError`, the same call goes on from the finished runs. With a folder as `store`, it does so
    in another process too. `report=False` saves gathering what the report needs. The other arguments are those of `run`.
    """
    design = Design(dict(sweep or {}), seeds)
    for name in design.names:
        if name in (set or {}):
            raise ArgumentError(f"`{name}` is given to both `set` and `sweep`")
    if store is not None and functions:
        raise ArgumentError(
            "a study with host functions can have no `store`, which would not notice if they changed"
        )
    settings = Settings(
        functions=functions, threads=threads, interpreted=interpreted, budget_agents=budget_agents
    )
    job = job_for(Gathered(scripts, files, set, dt), design, Limit(duration, steps), settings, report)
    ledger = Ledger(job, design.tasks(), None if store is None else Store(store))
    failure = _make_runs(job, ledger, executor, progress)
    ended = Study(design, job, ledger.results)
    if failure:
        task, cause = failure
        raise _error(ended, design, task, cause) from cause
    ledger.close()
    _warn_of_the_unfinished(ended, design)
    return ended


def _make_runs(
    job: Job, ledger: Ledger, executor: Any, progress: bool | None
) -> tuple[Task, Exception] | None:
    """Returns the first run that has failed, if one has."""
    due = [task for task in ledger.tasks if task not in ledger.results]
    with Progress(progress, len(ledger.tasks), "run", len(ledger.results)) as bar:

        def keep(index: int, result: Result) -> None:
            ledger.add(due[index], result)
            bar.update(len(ledger.results))

        failure = Dispatch(workers_for(executor, job, len(due)), due, keep).run()
    return failure and (due[failure[0]], failure[1])


def _error(ended: Study, design: Design, task: Task, cause: Exception) -> StudyError:
    why = cause if isinstance(cause, Error) else repr(cause)
    message = f"the run with {design.name_of(task)} has failed: {why}"
    error = StudyError(message, cause.diagnostics if isinstance(cause, Error) else ())
    error.option, error.seed, error.study = design.values[task.option], task.seed, ended
    return error


def _warn_of_the_unfinished(ended: Study, design: Design) -> None:
    if tasks := ended._tasks("unfinished"):
        others = f", and so have {len(tasks) - 1} more" if len(tasks) > 1 else ""
        message = f"the run with {design.name_of(tasks[0])} has ended with people trapped or stuck{others}"
        warn(f"{message}; see the study's `unfinished`", UnfinishedWarning)
