"""The results of a study. The library works out every figure, and this puts them into frames."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._data import Summary, summary_of
from ._design import Design
from ._errors import ArgumentError, OutputError
from ._job import Job, Result, Task
from ._program import Program
from ._run import Run, run
from ._scripts import Constants, StrPath
from ._settings import Settings

if TYPE_CHECKING:
    import pandas as pd

# The table writes 3.0 as 3, so a column's text does not tell its type.
FLOAT_COLUMNS = ("time", "longest_wait", "mean", "min", "p50", "p95", "max")
ESTIMATE_COLUMNS = ["mean", "ci95", "runs", "p95", "p95_low", "p95_high"]


class Study:
    """The runs of a study, by option and then by seed. It can be pickled, and in a notebook it shows its estimates."""

    def __init__(self, design: Design, job: Job, results: Mapping[Task, Result]) -> None:
        self._design, self._job = design, job
        self._results = {task: results[task] for task in design.tasks() if task in results}

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (self._design, self._job, self._results)

    @cached_property
    def _comparison(self) -> _native.Comparison:
        outcomes = [(task.option, result.outcome) for task, result in self._results.items()]
        return _native.Comparison(self._design.sweep, self._design.seeds, outcomes)

    @cached_property
    def _figures(self) -> list[dict[str, Any]]:
        return self._comparison.figures()

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run, with the columns of `--table`. The swept columns have the values that you gave."""
        import pandas as pd

        table, names = self._comparison.table(), self._design.names
        header = list(pd.read_csv(io.BytesIO(table), nrows=0).columns)
        swept, figures = header[: len(names)], header[len(names) :]
        floats = [it for it in figures if it.rpartition(".")[2] in FLOAT_COLUMNS]
        # `float` reads every bit of a number, which the parser of pandas does not in all releases.
        converters = dict.fromkeys(floats, _number)
        frame = pd.read_csv(
            io.BytesIO(table), dtype=dict.fromkeys([*swept, "hash"], str), converters=converters
        )
        for column, name in zip(swept, names, strict=True):
            frame[column] = pd.Series([self._design.values[task.option][name] for task in self._results])
        return frame

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row for each option and `figure`: `time`, and each record's `NAME.mean`, `NAME.p50` and `NAME.p95`.

        `mean` is the figure's mean over so many `runs`, and `ci95` is half the width of its 95% confidence interval.
        For `time` and `NAME.mean`, 95% of runs stay under `p95`, whose interval is from `p95_low` to `p95_high`.
        """
        return self._frame(self._figures)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """As `estimates`, for each later option less the first. The runs are paired by their seeds."""
        return self._frame([option["difference"] for option in self._figures])

    def _frame(self, options: list[dict[str, Any]]) -> pd.DataFrame:
        import pandas as pd

        labels, rows = [], []
        for values, figures in zip(self._design.values, options, strict=True):
            for figure, row in _rows(figures):
                labels.append((*values.values(), figure))
                rows.append(row)
        index: pd.Index[Any] = pd.MultiIndex.from_tuples(labels, names=[*self._design.names, "figure"])
        if not self._design.names:
            index = index.get_level_values(0)
        return pd.DataFrame(rows, index, ESTIMATE_COLUMNS, dtype=float).astype({"runs": "int64"})

    @cached_property
    def summaries(self) -> list[Summary]:
        """The whole summary of each of the `runs`."""
        return [summary_of(fields) for fields in self._comparison.summaries()]

    @property
    def printed(self) -> list[str]:
        """What the scripts have printed in each of the `runs`."""
        return [result.printed for result in self._results.values()]

    @property
    def unfinished(self) -> list[tuple[Constants, int]]:
        """The option and the seed of each run that has ended with anybody trapped or stuck."""
        return [(dict(self._design.values[option]), seed) for option, seed in self._tasks("unfinished")]

    @property
    def missing(self) -> list[tuple[Constants, int]]:
        """The option and the seed of each run that is not here. Only the study of a `StudyError` lacks any."""
        return [(dict(self._design.values[option]), seed) for option, seed in self._tasks("missing")]

    def _tasks(self, kind: str) -> list[Task]:
        return [Task(option, seed) for option, figures in enumerate(self._figures) for seed in figures[kind]]

    def run(self, option: Constants, seed: int) -> Run:
        """Makes one run again in this process, for its people, its trajectory or its replay. With no sweep, give `{}`."""
        if option not in self._design.values:
            raise ArgumentError(
                f"the study has no option {option!r}; its first is {self._design.values[0]!r}"
            )
        job = self._job
        program = Program(job.program(self._design.values.index(dict(option))), "")
        settings: Settings = {**job.settings, "seed": seed}
        return run(program, duration=job.limit.duration, steps=job.limit.steps, **settings)

    def table(self, path: StrPath) -> None:
        """Writes the CSV file of `--table`."""
        Path(path).write_bytes(self._comparison.table())

    def report(self, path: StrPath, title: str | None = None) -> None:
        """Writes the page of `--report`. The default title is the scene's name."""
        if not self._job.is_surveyed:
            raise OutputError("this study was made with `report=False`, so it has nothing to report from")
        Path(path).write_bytes(self._comparison.report(title or Path(self._job.program(0).title()).stem))

    def __repr__(self) -> str:
        options, seeds = len(self._design.options), len(self._design.seeds)
        return f"<crowdc.Study with {len(self._results)} of {options} x {seeds} runs>"

    def _repr_html_(self) -> str:
        return self.estimates.to_html(max_rows=60, na_rep="")


def _number(cell: str) -> float:
    """The table guards `-inf` with an apostrophe, as it does all text that could be a formula."""
    return float(cell.removeprefix("'") or "nan")


def _rows(figures: dict[str, Any]) -> Iterator[tuple[str, list[float | None]]]:
    """Each figure of one option, with its `ESTIMATE_COLUMNS`."""

    def row(estimate: dict[str, Any]) -> list[float | None]:
        high = estimate["p95_of_runs"]
        return [
            estimate["mean"],
            estimate["ci95"],
            estimate["runs"],
            high["value"],
            high["low"],
            high["high"],
        ]

    if figures["time"]:
        yield "time", row(figures["time"])
    for name, estimate in figures["records"].items():
        yield f"{name}.mean", row(estimate)
        for percentile in ("p50", "p95"):
            interval = estimate[percentile]
            yield (
                f"{name}.{percentile}",
                [interval["mean"], interval["ci95"], estimate["runs"], None, None, None],
            )
