"""What the scripts declare: the plan, the places and the machines."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._data import Fields
from ._errors import ArgumentError

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry


class Polygon(Fields):
    """An area of a floor."""

    outline: list[list[float]]
    holes: list[list[list[float]]]


@dataclass(frozen=True)
class Floor:
    """One floor of the plan. With nothing `walkable`, it is an open plane."""

    number: int
    height: float
    walkable: list[Polygon] = field(repr=False)
    obstacles: list[Polygon] = field(repr=False)

    @property
    def geometry(self) -> BaseGeometry:
        """The walkable areas less the obstacles. It needs Shapely."""
        import shapely

        def union(areas: list[Polygon]) -> BaseGeometry:
            polygons = [shapely.Polygon(area.outline, area.holes) for area in areas]
            # Slivers and touching holes are harmless to crowdc, but invalid to Shapely. Mending them can leave lines.
            parts = shapely.get_parts([shapely.make_valid(polygon) for polygon in polygons])
            return shapely.union_all([part for part in parts if part.area > 0])

        return union(self.walkable).difference(union(self.obstacles))


@dataclass(frozen=True)
class Place:
    """A named position or region. `area` is the walkable ground in its region, in square metres."""

    name: str
    floor: int
    position: list[float] | None
    region: list[list[float]] | None
    bounds: list[list[float]]
    area: float
    is_closed: bool

    @property
    def geometry(self) -> BaseGeometry:
        """Its region, or else its position. It needs Shapely."""
        import shapely

        return shapely.Polygon(self.region) if self.region else shapely.Point(self.bounds[0])


class Stairs(Fields):
    """A flight of stairs or an escalator, with the middle and the floor of each end."""

    name: str
    ends: list[list[float]]
    floors: list[int]
    width: float
    is_escalator: bool


class Machine(Fields):
    """A machine or an agent type, as it is declared. `children` has the name of each child's machine."""

    name: str
    states: list[str]
    children: dict[str, str]
    is_agent_type: bool


@dataclass(frozen=True)
class Scene:
    """What a world's scripts declare, as it was when you asked. Floors go by their numbers, and 0 is the ground."""

    duration: float
    floors: dict[int, Floor]
    stairs: dict[str, Stairs]
    places: dict[str, Place]
    machines: list[Machine]
    groups: list[str]
    emotions: list[str]
    globals: list[str]

    def floor(self, number: int | None = None) -> Floor:
        """The floor with that number. A plan of one floor needs none."""
        if number is None and len(self.floors) == 1:
            return next(iter(self.floors.values()))
        if number is None or number not in self.floors:
            raise ArgumentError(f"choose one of the plan's floors, which are {sorted(self.floors)}")
        return self.floors[number]


def scene_of(fields: dict[str, Any]) -> Scene:
    def floor_of(floor: dict[str, Any]) -> Floor:
        walkable, obstacles = ([Polygon(it) for it in floor[key]] for key in ("walkable", "obstacles"))
        return Floor(floor["number"], floor["height"], walkable, obstacles)

    typed: dict[str, Any] = {
        "floors": {it["number"]: floor_of(it) for it in fields["floors"]},
        "stairs": {it["name"]: Stairs(it) for it in fields["stairs"]},
        "places": {it["name"]: Place(**it) for it in fields["places"]},
        "machines": [Machine(it) for it in fields["machines"]],
    }
    return Scene(**fields | typed)
