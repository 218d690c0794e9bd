"""A world with a history, which takes edits as text."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from . import _native
from ._data import AgentId, Change, Point, change_of
from ._errors import ArgumentError, warn
from ._scripts import Constants, Files, Gathered, Sources, StrPath, literal
from ._settings import Settings, native_settings, whole
from ._world import World


class Session:
    """What `crowdc repl` is built on. It logs each edit and order, and gives them again after a rewind.

    It does not log what you change through its `world`, so a rewind may lose such a change.
    """

    def __init__(
        self,
        scripts: Sources = (),
        *,
        files: Files | None = None,
        set: Constants | None = None,
        dt: float | None = None,
        snapshot: bytes | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        """Compiles the scripts as `compile` does, and makes their world, afresh or from a snapshot."""
        gathered = Gathered(scripts, files, set, dt)
        self._native, report = _native.Session.start(gathered.native, native_settings(settings), snapshot)
        gathered.require_use(self.files)
        self.world = World._of(self._native.world, None, settings)
        started = change_of(report)
        for message in (*started.warnings, *started.notes):
            warn(message)

    def __repr__(self) -> str:
        return f"<crowdc.Session at step {self.world.steps}, with {self.world.population} agents>"

    @property
    def files(self) -> list[Path]:
        """The files that the scripts were read from, with their imports and plans."""
        return self._native.files()

    @property
    def unsaved_edits(self) -> list[str]:
        """The edits that are in no file, as they would be typed in the shell."""
        return self._native.unsaved_edits()

    @property
    def names(self) -> list[str]:
        """Every name that typed code can use."""
        return list(self._native.world.data("names"))

    def step(self, count: int = 1) -> None:
        """Takes so many steps. After a run-time error the world is put back to before the failed step."""
        self.world.step(count)

    def rewind(self, steps: int = 1) -> None:
        """Goes back so many steps, or to the first step that the history still has."""
        self._native.rewind(whole("steps", steps))

    def restore(self, snapshot: bytes) -> Change:
        """Replaces the state with a snapshot's. The history starts again from there."""
        return change_of(self._native.restore(snapshot))

    def evaluate(self, expression: str, who: int | str | None = None) -> str:
        """The value of a `.hpts` expression as `print` writes it, as an agent or a scenario would see it."""
        return self._native.evaluate(expression, None if who is None else str(who))

    def first_where(self, ids: Iterable[int], machine: str, condition: str) -> AgentId | None:
        """The first of those agents for whom the condition holds, as if it stood in their machine of that name."""
        found = self._native.first_where(list(ids), machine, condition)
        return None if found is None else AgentId(found)

    def execute(self, statements: str) -> Change:
        """Runs `.hpts` statements, as a scenario would."""
        return change_of(self._native.execute(statements))

    def set_variable(self, who: int | str, name: str, expression: str) -> Change:
        """Sets a variable of an agent, a scenario or an object to the value of a `.hpts` expression."""
        return change_of(self._native.set_variable(str(who), name, expression))

    def send(self, event: str) -> Change:
        """Raises an event for all."""
        return change_of(self._native.send(event))

    def guide(self, who: int | str, lines: str) -> Change:
        """Gives an agent or a group an order, written as the lines of a reaction."""
        return change_of(self._native.guide(str(who), lines))

    def declare(self, *, hpts: str = "", vic: str = "", sobj: str = "") -> Change:
        """Adds declarations in any of the languages, all in one edit. Each replaces any that has the same name."""
        texts = {"hpts": hpts, "vic": vic, "sobj": sobj}
        return change_of(self._native.declare([(language, text) for language, text in texts.items() if text]))

    def set_constant(self, name: str, value: Any) -> Change:
        """Gives a `CONST` another value."""
        return change_of(self._native.set_constant(name, literal(name, value)))

    def replace_parts(self, machine: str, parts: str) -> Change:
        """Adds `TRANSITION`s, `STATES` and `VARIABLES` to a machine. Each replaces any that has the same name."""
        return change_of(self._native.replace_parts(machine, parts))

    def remove(self, name: str, machine: str | None = None) -> Change:
        """Removes a declaration, or a transition, a state or a variable of a machine."""
        return change_of(self._native.remove(name, machine))

    def source_of(self, machine: str) -> str:
        """The text of a machine, with all edits so far."""
        return self._native.source_of(machine)

    def reload(self, also: StrPath | None = None) -> Change | None:
        """Reads the files again, and perhaps one more. Returns None if nothing has changed."""
        report = self._native.reload(also)
        return None if report is None else change_of(report)

    def undo(self) -> Change:
        """Takes back the last edit."""
        return change_of(self._native.undo())

    # Drawing, as on the live page. Points are (x, y) in metres. Two corners make a box, and more a polygon.

    def draw_place(self, name: str, corners: Iterable[Point], floor: int | None = None) -> Change:
        """Adds a place with a `REGION`."""
        return self._draw("place", name=name, corners=[*map(_pair, corners)], floor=self._floor_index(floor))

    def draw_obstacle(self, corners: Iterable[Point], floor: int | None = None) -> Change:
        return self._draw("obstacle", corners=[*map(_pair, corners)], floor=self._floor_index(floor))

    def draw_object(
        self,
        name: str,
        type: str,
        at: Point,
        *,
        orientation: Point = (1, 0),
        settings: Constants | None = None,
        floor: int | None = None,
    ) -> Change:
        """Puts down an object of one of the `object_types`. `settings` are the numbers and booleans of its `WITH`."""
        return self._draw(
            "object",
            name=name,
            typeName=type,
            position=_pair(at),
            orientation=_pair(orientation),
            settings=", ".join(f"{key} = {literal(key, value)}" for key, value in (settings or {}).items()),
            floor=self._floor_index(floor),
        )

    def send_group(self, group: str, place: str, *, leaves: bool = False) -> Change:
        """Adds an event at the present time, and a reaction to it that sends the group to the place."""
        return self._draw("send", group=group, place=place, leaves=bool(leaves))

    @property
    def drawn_lines(self) -> list[str]:
        """The lines for the `scene_file` of the drawings that are in force and in no file, oldest first."""
        return self._native.drawn_lines()

    @property
    def scene_file(self) -> Path | None:
        """The `.vic` file in whose `UNITS` the drawn lines are written."""
        return self._native.scene_file()

    @property
    def object_types(self) -> list[str]:
        """The types of the scripts, and then the rest of the library's."""
        return self._native.object_types()

    def _floor_index(self, number: int | None) -> int:
        scene = self.world.scene
        return list(scene.floors).index(scene.floor(number).number)

    def _draw(self, kind: str, **fields: Any) -> Change:
        lines, report = self._native.draw(json.dumps({"kind": kind, **fields}, allow_nan=False))
        return change_of(report, lines)


def _pair(point: Point) -> tuple[float, float]:
    if len(point) != 2:
        raise ArgumentError(f"a point of a drawing is (x, y), not {point!r}")
    return float(point[0]), float(point[1])
