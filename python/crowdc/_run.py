"""One run to its end, and its outputs."""

from __future__ import annotations

import html
import io
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, get_args

from . import _native
from ._data import Summary, summary_of
from ._errors import ArgumentError, OutputError, UnfinishedWarning, diagnostics_of, warn
from ._program import Program, compiled
from ._progress import Progress
from ._scene import Scene, scene_of
from ._scripts import Constants, Files, Gathered, Sources, StrPath
from ._settings import Settings, is_repeatable, native_settings, seconds, whole

if TYPE_CHECKING:
    import pandas as pd
    import pedpy

Output: TypeAlias = Literal["people", "report", "trajectory", "vehicles", "events", "replay"]
OUTPUTS: tuple[Output, ...] = get_args(Output)

# A notebook is saved with its outputs, so the replay in it is thinned more than one in a file.
NOTEBOOK_REPLAY_BYTES = 4_000_000


@dataclass
class Limit:
    """When a run is to stop, if not at the scene's `DURATION`."""

    duration: float | None
    steps: int | None

    def __post_init__(self) -> None:
        if self.duration is not None and self.steps is not None:
            raise ArgumentError("give either `duration` or `steps`")
        self.duration = None if self.duration is None else seconds("duration", self.duration)
        self.steps = None if self.steps is None else whole("steps", self.steps)

    def end(self, world: _native.World) -> int:
        return (
            world.steps_in(self.duration)
            if self.steps is None
            else min(world.clock()[0] + self.steps, 2**64 - 1)
        )


@dataclass
class Recipe:
    """All that is needed to make a run again."""

    program: Program
    settings: Settings
    limit: Limit
    progress: bool | None

    def world(self, keep: Collection[Output]) -> _native.World:
        # The first people appear while the world is made, so that is traced too.
        settings: Settings = {**self.settings, "tracing": "events" in keep}
        return _native.World(self.program._native, native_settings(settings))


class Run:
    """A run that has ended. It can be pickled, and in a notebook it shows its replay.

    An output that was not kept is made when it is first read, by the same run once more.
    """

    summary: Summary
    printed: str
    """What the scripts have printed."""
    scene: Scene
    """The scene at the end."""
    dt: float

    def __init__(self, world: _native.World, title: str, outputs: dict[str, Any], printed: str) -> None:
        self.summary, self.printed = summary_of(outputs.pop("summary")), printed
        self.scene, self.dt = scene_of(world.data("scene")), world.clock()[2]
        self._title, self._outputs = title, outputs
        self._recipe: Recipe | None = None

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each person, with the columns of `--people`."""
        import pandas as pd

        columns = {"id": "int64", "group": None, "entered": "float64", "left": "float64", "exit": None}
        columns |= {"distance": "float64", "delay": "float64"}
        frame = pd.DataFrame(self._output("people"), columns=list(columns))
        return frame.astype({name: dtype for name, dtype in columns.items() if dtype})

    @cached_property
    def trajectory(self) -> pd.DataFrame:
        """A row for each agent before each step: `id`, `frame`, `x`, `y`, `z` and `floor`."""
        import numpy as np
        import pandas as pd

        dtypes = {
            "id": "int64",
            "frame": "int64",
            "x": "float64",
            "y": "float64",
            "z": "float64",
            "floor": "int64",
        }
        columns = zip(dtypes.items(), self._output("trajectory"), strict=True)
        return pd.DataFrame({name: np.frombuffer(data, dtype) for (name, dtype), data in columns}, copy=False)

    @cached_property
    def vehicles(self) -> pd.DataFrame:
        """A row for each vehicle before each step, with the columns of `--vehicles`."""
        import pandas as pd

        return pd.read_csv(io.BytesIO(self._output("vehicles")))

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each line of `--trace`. A field that an event's `kind` lacks is missing in its row."""
        import pandas as pd

        rows = [json.loads(line) for line in self._output("events").splitlines()]
        columns = dict.fromkeys(["step", "kind", "agent", *(name for row in rows for name in row)])
        return pd.DataFrame(rows, columns=list(columns)).astype({"step": "int64", "agent": "Int64"})

    def measure(self, name: str) -> pd.DataFrame:
        """The rows of `--measure` for a place, stairs, an object or a line."""
        import pandas as pd

        if name not in self._outputs["measures"]:
            self._outputs["measures"] |= self._again(f"measure=[{name!r}]", measure=[name])["measures"]
        return pd.read_csv(io.BytesIO(self._outputs["measures"][name]))

    def to_pedpy(self, floor: int | None = None) -> pedpy.TrajectoryData:
        """The trajectory on one floor, for PedPy. A plan of one floor needs no `floor`."""
        import pedpy

        number = self.scene.floor(floor).number
        rows = self.trajectory.loc[self.trajectory["floor"] == number, ["id", "frame", "x", "y"]]
        return pedpy.TrajectoryData(data=rows.reset_index(drop=True), frame_rate=1 / self.dt)

    def report(self, path: StrPath, title: str | None = None) -> None:
        """Writes the page of `--report`. The default title is the scene's name."""
        comparison = _native.Comparison([], [self.summary.seed], [(0, self._output("report"))])
        Path(path).write_bytes(comparison.report(title or Path(self._title).stem))

    def replay(self, path: StrPath) -> None:
        """Writes the page of `--html`."""
        Path(path).write_bytes(self._output("replay"))

    def __repr__(self) -> str:
        it = self.summary
        return f"<crowdc.Run of {self._title} with seed {it.seed}: {it.left} of {it.spawned} left in {it.time:g} s>"

    def _repr_html_(self) -> str | None:
        if "preview" not in self._outputs and self._recipe:
            outputs = self._again("keep=['replay']", ["replay"], replay_bytes=NOTEBOOK_REPLAY_BYTES)
            self._outputs["preview"] = outputs["replay"]
        page = self._outputs.get("preview") or self._outputs.get("replay")
        if page is None:
            return None
        style = "width: 100%; height: 540px; border: 0"
        return (
            f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page.decode())}"></iframe>'
        )

    def _output(self, name: Output) -> Any:
        if name not in self._outputs:
            self._outputs[name] = self._again(f"keep=[{name!r}]", [name])[name]
        return self._outputs[name]

    def _again(
        self,
        remedy: str,
        keep: Collection[Output] = (),
        measure: Iterable[str] = (),
        replay_bytes: int | None = None,
    ) -> dict[str, Any]:
        if not (recipe := self._recipe):
            raise OutputError(
                f"this run cannot be repeated, so it has only the outputs that it kept; give it `{remedy}`"
            )
        wanted = _wanted(self._title, keep, measure, replay_bytes)
        return _outputs_of(recipe.world(keep), recipe.limit, wanted, recipe.progress, None)


def _wanted(
    title: str, keep: Iterable[Output], measure: Iterable[str], replay_bytes: int | None
) -> dict[str, Any]:
    outputs, measures = ([names] if isinstance(names, str) else list(names) for names in (keep, measure))
    for name in outputs:
        if name not in OUTPUTS:
            raise ArgumentError(f"a run cannot keep {name!r}; its outputs are {', '.join(OUTPUTS)}")
    return {"outputs": outputs, "measures": measures, "title": title, "replay_bytes": replay_bytes}


def _outputs_of(
    world: _native.World,
    limit: Limit,
    wanted: dict[str, Any],
    progress: bool | None,
    on_print: Callable[[str], None] | None,
) -> dict[str, Any]:
    end = limit.end(world)
    with Progress(progress, end, "step", world.clock()[0]) as bar:

        def watch(steps: int, printed: str) -> None:
            if on_print and printed:
                on_print(printed)
                bar.print(printed)
            bar.update(steps)

        outputs = world.run(end, wanted, watch)
    return outputs | {"measures": dict(zip(wanted["measures"], outputs["measures"], strict=True))}


def record(
    world: _native.World,
    title: str,
    limit: Limit,
    keep: Collection[Output],
    measure: Collection[str],
    progress: bool | None,
) -> Run:
    prints: list[str] = []
    outputs = _outputs_of(world, limit, _wanted(title, keep, measure, None), progress, prints.append)
    ended = Run(world, title, outputs, "".join(prints))
    for it in ended.summary.troubles:
        warn(
            f"{it.count} {'trapped' if it.is_trapped else 'stuck'} near {it.place}, {it.cause}",
            UnfinishedWarning,
        )
    return ended


def run(
    scripts: Sources,
    *,
    files: Files | None = None,
    set: Constants | None = None,
    dt: float | None = None,
    duration: float | None = None,
    steps: int | None = None,
    keep: Collection[Output] | None = None,
    measure: Collection[str] = (),
    progress: bool | None = None,
    **settings: Unpack[Settings],
) -> Run:
    """Compiles the scripts as `compile` does, and runs them to their end as `crowdc run` does.

    `keep` and `measure` name the outputs to make at once, which saves repeating the run when they are read. By default
    that is `people`. A run with host functions or `budget_seconds` is never repeated, so by default it keeps all.
    """
    recipe = Recipe(
        compiled(Gathered(scripts, files, set, dt), "run"), settings, Limit(duration, steps), progress
    )
    if keep is None:
        keep = ("people",) if is_repeatable(settings) else OUTPUTS
    world = recipe.world(keep)
    for found in diagnostics_of(world.data("warnings")):
        warn(found)
    ended = record(world, recipe.program._native.title(), recipe.limit, keep, measure, progress)
    ended._recipe = recipe if is_repeatable(settings) else None
    return ended
