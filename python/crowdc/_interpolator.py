"""Frames of any length over steps of one length."""

from __future__ import annotations

from . import _native
from ._bodies import Bodies
from ._data import AgentId
from ._world import World


class Interpolator(Bodies):
    """Tells a game how many steps each frame needs, and where to draw the agents between two steps.

    Its `positions` and `headings` are those of this frame's moment.
    """

    _native: _native.Interpolator

    def __init__(self, world: World) -> None:
        self._native = _native.Interpolator(world._native)

    def advance(self, seconds: float) -> int:
        """Begins a frame, and returns how many steps to take and `record`. A frame counts as 0.25 s at most."""
        return self._native.advance(seconds)

    def record(self, world: World) -> None:
        """Takes note of the step that the world has just taken."""
        self._native.record(world._native)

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
