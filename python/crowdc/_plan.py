"""The picture of a scene as crowdc understands it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from . import _native
from ._data import Fields
from ._errors import diagnostics_of, warn
from ._program import compile
from ._scripts import Constants, Files, Sources, StrPath
from ._settings import native_settings


class Island(Fields):
    """Walkable ground that is cut off from the rest of the plan. `area` is in square metres."""

    floor: int
    rings: list[list[list[float]]]
    area: float


@dataclass(frozen=True)
class Plan:
    """The picture of `crowdc plan`, which a notebook shows, and the ground that it marks as cut off."""

    svg: str = field(repr=False)
    islands: list[Island]

    def save(self, path: StrPath) -> None:
        """Writes the SVG file."""
        Path(path).write_bytes(self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg


def plan_of(world: _native.World) -> Plan:
    fields = world.data("plan")
    return Plan(fields["svg"], [Island(it) for it in fields["islands"]])


def plan(
    scripts: Sources, *, files: Files | None = None, set: Constants | None = None, people: bool = True
) -> Plan:
    """Draws the scene as `crowdc plan` does. Give `people=False` if they do not fit, or need host functions."""
    program = compile(scripts, files=files, set=set)._native
    settings = native_settings({"interpreted": True})
    world = _native.World(program, settings) if people else _native.World.without_people(program, settings)
    for found in diagnostics_of(world.data("warnings")):
        warn(found)
    return plan_of(world)
