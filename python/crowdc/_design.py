"""The design of a study: its options and seeds, checked before any run is spent on them."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._errors import ArgumentError, Diagnostic, Error, diagnostics_of, warn
from ._job import Job, Option, Task
from ._run import Limit
from ._scripts import Gathered, literal, with_constants
from ._settings import Settings, native_settings, whole

MAX_RUNS = 1_000_000


class Design:
    """Every mix of the swept values, with every seed."""

    def __init__(self, sweep: Mapping[str, Iterable[Any]], seeds: Iterable[int]) -> None:
        given = {name: _values_of(name, values) for name, values in sweep.items()}
        self.names = list(given)
        self.sweep = [(name, [literal(name, it) for it in values]) for name, values in given.items()]
        self.options: list[Option] = [tuple(option) for option in _native.options(self.sweep)]
        self.seeds = _seeds_of(seeds, MAX_RUNS // len(self.options))
        by_literal = {(name, literal(name, it)): it for name, values in given.items() for it in values}
        # The options as the user has written them.
        self.values = [{it[0]: by_literal[it] for it in option} for option in self.options]

    def tasks(self) -> list[Task]:
        """In the order of the table's rows."""
        return [Task(option, seed) for option in range(len(self.options)) for seed in self.seeds]

    def name_of(self, task: Task) -> str:
        option = _words(self.options[task.option])
        return f"{option} and seed {task.seed}" if option else f"seed {task.seed}"


def _words(option: Option) -> str:
    return " ".join(f"{name}={value}" for name, value in option)


def _values_of(name: str, values: Iterable[Any]) -> list[Any]:
    """NumPy's values become Python's, and a point a tuple, so that each can be a frame's index."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"the sweep of `{name}` must be a list of values, not {values!r}")
    # The library refuses a sweep that has too many.
    plain = [it.tolist() if hasattr(it, "tolist") else it for it in itertools.islice(values, 10_000)]
    return [tuple(it) if isinstance(it, list) else it for it in plain]


def _seeds_of(seeds: Iterable[int], most: int) -> list[int]:
    if not isinstance(seeds, Iterable):
        raise TypeError(f"`seeds` must be several seeds, such as range(1, 31), not {seeds!r}")
    checked = [whole("seed", seed) for seed in itertools.islice(seeds, most + 1)]
    if not checked:
        raise ArgumentError("the study has no seed")
    if len(checked) > most:
        raise ArgumentError(f"the seeds and the options may make at most {MAX_RUNS} runs")
    if len(set(checked)) < len(checked):
        raise ArgumentError("a seed is given twice, so its run would count twice")
    return checked


def job_for(gathered: Gathered, design: Design, limit: Limit, settings: Settings, is_surveyed: bool) -> Job:
    """Compiles each option and sets its scene up, so that what is wrong shows at once, and each warning only once."""
    trial = native_settings({**settings, "seed": design.seeds[0], "interpreted": True})
    by_files: dict[tuple[str, ...], bytes] = {}
    scripts = []
    shown: set[Diagnostic] = set()
    for option in design.options:
        try:
            program = with_constants(gathered.native, dict(option)).purpose("run").compile()
            found = diagnostics_of([*program.warnings(), *_native.World(program, trial).data("warnings")])
        except Error as error:
            if option:
                error.add_note(f"That was with {_words(option)}.")
            raise
        for warning in found:
            if warning not in shown:
                shown.add(warning)
                warn(f"{warning}\n  note: that was with {_words(option)}" if option else warning)
        # A constant can decide which files are read, as by the length of a loop.
        files = tuple(program.files())
        if files not in by_files:
            by_files[files] = program.scripts().to_bytes()
        scripts.append(by_files[files])
    gathered.require_use(dict.fromkeys(itertools.chain(*by_files)))
    return Job(design.options, scripts, limit, settings, is_surveyed)
