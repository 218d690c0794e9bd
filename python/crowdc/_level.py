"""Changes of the level, and what they take away."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from . import _native
from ._data import Point
from ._errors import ArgumentError


class LevelChange:
    """Pieces, obstacles and objects that come, move or go together, at the step that `World.schedule` names.

    Whatever is put under a name replaces what had that name. Each call returns the change itself.
    """

    def __init__(self) -> None:
        self._native = _native.LevelChange()

    def piece(self, name: str, text: str, files: Mapping[str, str | bytes] | None = None) -> Self:
        """Puts a piece of the level, written as a `.vic` file. It reads nothing but its `files` and the library."""
        native = self._native.piece(name, text)
        for file, data in (files or {}).items():
            native = native.file(name, file, data.encode() if isinstance(data, str) else data)
        self._native = native
        return self

    def obstacle(self, name: str, outline: Iterable[Point], height: float = 0) -> Self:
        """Puts an obstacle on the floor nearest to that height: a polygon of (x, y), or two corners of a box."""
        self._native = self._native.obstacle(name, [tuple(corner) for corner in outline], height)
        return self

    def object(self, name: str, type: str, at: Point, axis: Point = (1, 0)) -> Self:
        """Puts a smart object of a type that the scripts or a piece import."""
        self._native = self._native.object(name, type, position_of(at), tuple(axis))
        return self

    def remove(self, name: str) -> Self:
        """Takes out a piece, an obstacle or an object that a change has put."""
        self._native = self._native.remove(name)
        return self


class Preparation:
    """The slow work of a change."""

    def __init__(self, native: _native.Preparation) -> None:
        self._native = native

    def run(self) -> None:
        """Does the work without the GIL, so call it on any thread while the world steps."""
        self._native.run()


@dataclass(frozen=True)
class Loss:
    """One thing that an edit or a change of the level has taken away."""

    step: int
    kind: Literal["ground", "goal", "variable"]
    agent: int | None
    name: str | None
    """The place, tag or object that is gone."""
    variable: str | None


def position_of(point: Point) -> tuple[float, ...]:
    if len(point) not in (2, 3):
        raise ArgumentError(f"a position is (x, y) or (x, y, height), not {point!r}")
    return (*point, 0.0)[:3]
