"""Frames of any length over steps of one length."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._data import AgentId, Floats
from ._world import World

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Interpolator:
    """Tells a game how many steps each frame needs, and where to draw the agents between two steps."""

    def __init__(self, world: World) -> None:
        self._native = _native.Interpolator(world._native)

    def advance(self, seconds: float) -> int:
        """Begins a frame, and returns how many steps to take and `record`. A frame counts as 0.25 s at most."""
        return self._native.advance(seconds)

    def record(self, world: World) -> None:
        """Takes note of the step that the world has just taken."""
        self._native.record(world._native)

    def _floats(self, field: str, *row: int) -> Floats:
        import numpy as np

        return np.frombuffer(self._native.bodies(field)).reshape(-1, *row)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The agents to draw, in rising order."""
        return self._floats("id").view("int64")

    @property
    def positions(self) -> Floats:
        """N by 3, at this frame's moment."""
        return self._floats("position", 3)

    @property
    def headings(self) -> Floats:
        """N by 2, at this frame's moment."""
        return self._floats("heading", 2)

    @property
    def appeared(self) -> list[AgentId]:
        """The ids that this frame has and the one before lacked. In the first frame, those are all."""
        return [AgentId(id) for id in self._native.frame()[0]]

    @property
    def departed(self) -> list[AgentId]:
        """The ids that the frame before had and this one lacks."""
        return [AgentId(id) for id in self._native.frame()[1]]

    @property
    def share(self) -> float:
        """How far this frame's moment lies into the last step, from 0 to 1."""
        return self._native.frame()[2]
