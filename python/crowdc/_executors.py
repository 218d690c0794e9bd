"""Hands the runs of a study to threads, processes or a Dask cluster, and gathers what comes back."""

from __future__ import annotations

import contextlib
import itertools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import Any

from ._job import Job, Result, Task, simulate

# More runs than this wait here, so that a study of a million does not swamp a scheduler.
MAX_SUBMITTED = 10_000
# A pool that has broken this often with no run finished gets one run at a time, to find the run that breaks it.
BREAKS_BEFORE_ONE_AT_A_TIME = 2
MAX_BREAKS = 4


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """An executor of `concurrent.futures`. With `is_own`, it is shut down at the end."""

    def __init__(self, executor: Executor, job: Job, is_own: bool = False) -> None:
        self.executor, self.job, self.is_own = executor, job, is_own
        # Only a thread can be stopped in the middle of its run.
        self.stop = threading.Event() if type(executor) is ThreadPoolExecutor else None

    def submit(self, tasks: Sequence[Task]) -> Iterable[Any]:
        for task in tasks:
            yield self.executor.submit(simulate, self.job, *task, self.stop)

    def renew(self) -> bool:
        """Replaces a process pool that has lost a worker, as it takes no more work. Returns whether it could."""
        old = self.executor
        if type(old) is not ProcessPoolExecutor:
            return False
        if self.is_own:
            old.shutdown(wait=False)
        # A pool has no public way to tell how it was made.
        made = vars(old)
        self.executor = ProcessPoolExecutor(
            made["_max_workers"], made["_mp_context"], made["_initializer"], made["_initargs"]
        )
        self.is_own = True
        return True

    def close(self) -> None:
        if self.stop:
            self.stop.set()
        if self.is_own:
            self.executor.shutdown(wait=self.stop is not None)


class Cluster:
    """A Dask client. Its scheduler gives a lost worker's runs to another."""

    def __init__(self, client: Any, job: Job) -> None:
        if client.asynchronous:
            raise TypeError("a study waits for its runs, so it needs a Dask client that is not asynchronous")
        self.client = client
        # The job is sent once. Scattered data would be lost with its worker, but a task's result is made again.
        self.job = client.submit(_job, job, pure=False)

    def submit(self, tasks: Sequence[Task]) -> Iterable[Any]:
        # One by one, the first runs would all go to the worker that has the job.
        yield from self.client.map(simulate, [self.job] * len(tasks), *zip(*tasks, strict=True), pure=False)

    def renew(self) -> bool:
        return False

    def close(self) -> None:
        self.job.release()


def _job(job: Job) -> Job:
    return job


def workers_for(executor: Any, job: Job, runs: int) -> Pool | Cluster:
    """Without an executor, the job's threads are shared among the runs. With one, `threads` is for each run."""
    threads = job.settings.get("threads")
    if executor is None:
        threads = threads or cores()
        at_once = max(1, min(threads, runs))
        return Pool(ThreadPoolExecutor(at_once, "crowdc"), job.on_threads(threads // at_once), is_own=True)
    job = job.on_threads(threads or 1)
    if isinstance(executor, getattr(sys.modules.get("distributed"), "Client", ())):
        return Cluster(executor, job)
    if not hasattr(executor, "submit"):
        raise TypeError(
            f"`executor` must be a Dask client or a concurrent.futures executor, not {executor!r}"
        )
    return Pool(executor, job)


class Dispatch:
    """Runs the tasks, and calls `keep` with the index and the result of each as it comes."""

    def __init__(
        self, workers: Pool | Cluster, tasks: Sequence[Task], keep: Callable[[int, Result], None]
    ) -> None:
        self.workers, self.tasks, self.keep = workers, tasks, keep
        self.waiting = deque(range(len(tasks)))
        self.submitted: dict[int, Any] = {}
        self.done: SimpleQueue[int] = SimpleQueue()
        self.failure: tuple[int, Exception] | None = None
        self.breaks = 0

    def run(self) -> tuple[int, Exception] | None:
        """Returns the first task that has failed, if one has. All before it are finished, whatever their timing."""
        try:
            while self._is_any_due():
                try:
                    self._submit()
                    self._gather()
                except BrokenExecutor as error:
                    self._recover(error)
            return self.failure
        finally:
            try:
                self._withdraw()
            finally:
                self.workers.close()

    def _is_due(self, index: int) -> bool:
        return self.failure is None or index < self.failure[0]

    def _is_any_due(self) -> bool:
        # Both are in rising order.
        return any(queue and self._is_due(next(iter(queue))) for queue in (self.submitted, self.waiting))

    def _submit(self) -> None:
        most = 1 if self.breaks >= BREAKS_BEFORE_ONE_AT_A_TIME else MAX_SUBMITTED
        room = max(0, most - len(self.submitted))
        tasks = [self.tasks[index] for index in itertools.islice(self.waiting, room) if self._is_due(index)]
        for future in self.workers.submit(tasks) if tasks else ():
            index = self.waiting.popleft()
            self.submitted[index] = future
            future.add_done_callback(lambda _, index=index: self.done.put(index))

    def _gather(self) -> None:
        try:
            indices = [self.done.get(timeout=0.5)]
        except Empty:
            # A Dask client that has been closed calls nobody back.
            indices = list(self.submitted)
        for index in indices:
            if index not in self.submitted or not self.submitted[index].done():
                continue
            try:
                result = self.submitted[index].result()
            except BrokenExecutor:
                raise
            except Exception as error:
                if self._is_due(index):
                    self.failure = index, error
            else:
                self.keep(index, result)
                self.breaks = 0
            del self.submitted[index]

    def _recover(self, error: BrokenExecutor) -> None:
        self.waiting.extendleft(reversed(self._withdraw(cancel=False)))
        self.breaks += 1
        if self._is_any_due() and (self.breaks >= MAX_BREAKS or not self.workers.renew()):
            self.failure = self.waiting[0], error

    def _withdraw(self, cancel: bool = True) -> list[int]:
        """Keeps the runs that are finished, and gives up on the others, whose indices it returns."""
        submitted, self.submitted = self.submitted, {}
        results = {}
        for index, future in submitted.items():
            # The study has ended or its pool has broken, and that is the error to tell of.
            with contextlib.suppress(Exception):
                if future.done() and future.exception() is None:
                    results[index] = future.result()
                elif cancel:
                    future.cancel()
        for index, result in results.items():
            self.keep(index, result)
            self.breaks = 0
        return [index for index in submitted if index not in results]
