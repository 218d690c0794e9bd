"""The plain data that a world gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._errors import Diagnostic, diagnostics_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Point: TypeAlias = "Sequence[float] | NDArray[Any]"
"""x and y, and for a position also a height, which is 0 if it is left out."""

Functions: TypeAlias = Mapping[str, Callable[..., Any]]
"""A function for each `EXTERN FUNCTION`, by its signature, such as `"float mud(vec)"`."""


class AgentId(int):
    """An agent's id. A script takes it as an `agent`, where it takes a plain `int` as an `integer`."""

    __slots__ = ()


class Fields(dict[str, Any]):
    """A dict, as in the command's JSON, whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Statistics(Fields):
    """The values that scripts have passed to `record` under one name."""

    count: int
    mean: float
    min: float
    p50: float
    p95: float
    max: float


class Group(Fields):
    """A group as it is now."""

    name: str
    size: int
    leader: int | None
    emotion: str
    status: str


class Trouble(Fields):
    """Agents on one floor who are trapped or stuck for the same reason."""

    count: int
    is_trapped: bool
    place: str
    cause: str


class Fleet(Fields):
    """What the vehicles of one `TRAFFIC` have done, in metres and seconds."""

    spawned: int
    left: int
    alive: int
    held_off: int
    distance: float
    time: float
    waited: float
    towed: int


class Summary(Fields):
    """A run's figures: those of `crowdc run --summary`, and `troubles`."""

    steps: int
    time: float
    spawned: int
    left: int
    alive: int
    ended: Literal["empty", "finish", "time", "interrupted", "error"]
    trapped: list[int]
    stuck: list[int]
    troubles: list[Trouble]
    skipped_goals: int
    hash: str
    agent_steps: int
    longest_wait: float
    seconds: dict[str, float]
    groups: list[Group]
    records: dict[str, Statistics]
    seed: int
    traffic: dict[str, Fleet]


def summary_of(fields: dict[str, Any]) -> Summary:
    return Summary(
        fields,
        troubles=[Trouble(it) for it in fields["troubles"]],
        groups=[Group(it) for it in fields["groups"]],
        records={name: Statistics(it) for name, it in fields["records"].items()},
        traffic={name: Fleet(it) for name, it in fields["traffic"].items()},
    )


class Event(Fields):
    """A line of the trace. Its `kind` says which other fields it has."""

    step: int
    kind: str


class RunningMachine(Fields):
    """One of an agent's live machines. A root has the `depth` 0."""

    name: str
    state: str | None
    depth: int
    is_suspended: bool


class Agent(Fields):
    """All that can be read of one agent. In `machines`, a parent comes before its children."""

    id: AgentId
    position: list[float]
    heading: list[float]
    velocity: list[float]
    wish: list[float]
    radius: float
    floor: int
    stairs: str | None
    group: str | None
    machine: str | None
    state: str | None
    action: str | None
    machines: list[RunningMachine]
    direction: list[float] | None
    """The way that it wants to walk, unless it wants to stand."""
    delay: float
    """The seconds of the last step that it has lost against walking freely."""
    is_riding: bool
    venue: str | None
    """The object or the action point that it is using or waiting for."""
    is_waiting: bool


class Hand(Fields):
    """Where a hand reaches, from the second `start` on and for `length` seconds, and the part that it `holds`."""

    target: list[float] | Literal["mouth", "ahead"] | None
    shape: Literal["grasp", "point", "pinch", "flat", "fist"] | None
    start: float | None
    length: float | None
    holds: str | None
    object: str | None
    item: int | None


class BodyState(Fields):
    """What an agent's body is doing. Times are seconds since step 0, and points are x, y and height."""

    id: AgentId
    character: str | None
    clip: str | None
    clip_start: float | None
    clip_length: float | None
    posture: str | None
    mood: float
    """Its group's emotion, from -1 for the lowest to 1 for the highest."""
    gait_phase: float
    """How far its legs are through a cycle of two steps. The left heel strikes at 0."""
    gait_velocity: list[float]
    gaze: list[float] | None
    left_hand: Hand
    right_hand: Hand


@dataclass(frozen=True)
class Player:
    """Who moves a player, and whether the host's latest request was refused, has failed or was cancelled."""

    control: Literal["host", "led", "carried"]
    has_failed: bool


class Part(Fields):
    """One `PART` of an object, in the object's own coordinates."""

    name: str
    item: int
    is_shown: bool
    translation: list[float]
    degrees: float
    rotation: list[float]
    """All its turns about the object's origin, as a quaternion: x, y, height, and then the real part."""
    outline: list[list[float]]


class Footprint(Fields):
    """An area of the floor that an object can block, as the object was placed."""

    outline: list[list[float]]
    height: float
    is_fixed: bool
    is_solid: bool


class Object(Fields):
    """A smart object. `readings` has its `VAR`s and `SENSOR`s that hold one number or boolean."""

    name: str
    type: str
    position: list[float]
    axis: list[float]
    travelled: list[float]
    parts: list[Part]
    footprints: list[Footprint]
    readings: dict[str, float | bool]


@dataclass(frozen=True)
class Change:
    """What a session has to tell about a change: a note on each thing that had to be reset, and the warnings."""

    notes: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]
    lines: tuple[str, ...] = ()
    """For a drawing, the lines that make the same addition to the scene's file."""


def change_of(fields: dict[str, Any], lines: Sequence[str] = ()) -> Change:
    return Change(tuple(fields["notes"]), diagnostics_of(fields["warnings"]), tuple(lines))
