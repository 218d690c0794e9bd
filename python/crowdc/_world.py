"""A world that you step yourself."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, Self, Unpack

from ._bodies import Bodies
from ._data import (
    Agent,
    AgentId,
    BodyState,
    Event,
    Floats,
    Footprint,
    Group,
    Hand,
    Object,
    Part,
    Player,
    Point,
    RunningMachine,
    Statistics,
    Summary,
    Trouble,
    summary_of,
)
from ._errors import Diagnostic, RefusedError, Stopped, diagnostics_of, warn
from ._level import LevelChange, Loss, Preparation, position_of
from ._native import World as NativeWorld
from ._plan import Plan, plan_of
from ._program import Program, program_of
from ._run import Limit, Output, Run, record
from ._scene import Scene, scene_of
from ._scripts import Sources
from ._settings import Settings, native_settings, whole

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


class World(Bodies):
    """A running crowd. Each array has a row for each agent, in the order of their `ids`, and is a copy.

    A world takes one call at a time. It can be pickled and copied.
    """

    _native: NativeWorld
    _settings: Settings
    # The scripts that are in force, unless a session edits them.
    _program: Program | None

    def __init__(self, program: Sources, **settings: Unpack[Settings]) -> None:
        """Meshes the plan, places the groups and makes native code. The world then stands before step 0."""
        self._program, self._settings = program_of(program), settings
        self._native = NativeWorld(self._program._native, native_settings(settings))
        for found in self.warnings:
            warn(found)

    @classmethod
    def _of(cls, native: NativeWorld, program: Program | None, settings: Settings) -> Self:
        world = cls.__new__(cls)
        world._native, world._program, world._settings = native, program, settings
        return world

    @classmethod
    def restore(cls, program: Sources, snapshot: bytes, **settings: Unpack[Settings]) -> Self:
        """Goes on from the bytes of `save` or of `crowdc run --save`.

        With the same scripts, the run continues bit for bit. Otherwise a warning tells of each thing that is reset.
        """
        program = program_of(program)
        native, notes = NativeWorld.restore(program._native, native_settings(settings), snapshot)
        for note in notes:
            warn(note)
        return cls._of(native, program, settings)

    def save(self) -> bytes:
        """The whole state as the bytes of a snapshot file. The scripts are not in it."""
        return self._native.save()

    def edit(self, program: Sources) -> list[str]:
        """Switches to other scripts, or else changes nothing. Returns a note on each thing that had to be reset."""
        self._own_program("edited in place; use its `declare` or `reload`")
        program = program_of(program)
        notes = self._native.edit(program._native)
        self._program = program
        return notes

    def schedule(self, change: LevelChange, step: int | None = None) -> Preparation:
        """Has the level change right before that step, or else the next.

        The step waits for the preparation, and does it itself if nobody has run it.
        """
        self._own_program("changed in place; use its `declare`")
        step = self.steps if step is None else whole("step", step)
        return Preparation(change._native.schedule(self._native, step))

    @property
    def pieces(self) -> list[str]:
        """The names of the pieces, obstacles and objects that changes have put."""
        return list(self._native.data("pieces"))

    def take_losses(self) -> list[Loss]:
        """Takes what edits and changes have taken away from agents and variables. It piles up until it is taken."""
        return [Loss(**it) for it in self._native.take_losses()]

    def _own_program(self, doing: str) -> Program:
        if self._program is None:
            raise RefusedError(f"a session's world cannot be {doing}")
        return self._program

    def __getstate__(self) -> tuple[Program, bytes, Settings]:
        program = self._own_program("pickled; use its `save`")
        return program, self.save(), {**self._settings, "tracing": self.tracing}

    def __setstate__(self, state: tuple[Program, bytes, Settings]) -> None:
        self._program, snapshot, self._settings = state
        self._native, _ = NativeWorld.restore(
            self._program._native, native_settings(self._settings), snapshot
        )

    def __repr__(self) -> str:
        return f"<crowdc.World at step {self.steps}, with {self.population} agents>"

    # Running

    def step(self, count: int = 1) -> None:
        """Takes so many steps, even if the world is over. Ctrl-C stops it between two steps."""
        self._native.step(whole("count", count))

    def run(
        self,
        *,
        duration: float | None = None,
        steps: int | None = None,
        keep: Collection[Output] = ("people", "report", "trajectory", "vehicles", "replay"),
        measure: Collection[str] = (),
        progress: bool | None = None,
    ) -> Run:
        """Runs to the end as `crowdc.run` does. The run has only the outputs in `keep` and `measure`."""
        title = self._own_program("run to its end; use its `step`")._native.title()
        return record(self._native, title, Limit(duration, steps), keep, measure, progress)

    def finish(self) -> None:
        """Runs the `ON FINISH` of each scenario that has taken a step."""
        self._native.finish()

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return self._native.clock()[0]

    @property
    def time(self) -> float:
        """The simulated seconds so far."""
        return self._native.clock()[1]

    @property
    def dt(self) -> float:
        """The seconds of one step."""
        return self._native.clock()[2]

    @property
    def seed(self) -> int:
        return self._native.clock()[3]

    @property
    def population(self) -> int:
        return self._native.population()

    @property
    def is_over(self) -> bool:
        """Whether a script has called `finish()`, or no agent, source or scenario is left."""
        return self._native.is_over()

    @property
    def hash(self) -> str:
        """A hash of the whole state, as the summary has it."""
        return f"{self._native.hash():016x}"

    @property
    def tracing(self) -> bool:
        """Whether the world keeps what happens for `take_events`."""
        return self._native.is_tracing()

    @tracing.setter
    def tracing(self, is_on: bool) -> None:
        self._native.set_tracing(is_on)

    @property
    def interpreted(self) -> bool:
        """Whether the interpreter runs the scripts just now, as it does after an edit until native code is ready."""
        return self._native.is_interpreted()

    @interpreted.setter
    def interpreted(self, is_on: bool) -> None:
        self._native.set_interpreted(is_on)

    def take_events(self) -> list[Event]:
        """Takes what has happened, if `tracing` is on. It piles up until it is taken."""
        return [Event(it) for it in self._native.take_events()]

    def take_printed(self) -> str:
        """Takes what the scripts have printed. It piles up until it is taken."""
        return self._native.take_printed()

    def take_stopped(self) -> list[Stopped]:
        """Takes the agents that errors have stopped, with `isolate_errors`. They pile up until they are taken."""
        return [
            Stopped(AgentId(id), step, diagnostics_of(found)[0])
            for id, step, found in self._native.take_stopped()
        ]

    # All agents

    @property
    def velocities(self) -> Floats:
        """N by 2: the velocities over the last step."""
        return self._floats("velocity", 2)

    @property
    def wishes(self) -> Floats:
        """N by 2: the velocities that they chose. They differ from `velocities` only for agents that you move."""
        return self._floats("wish", 2)

    @property
    def radii(self) -> Floats:
        return self._floats("radius")

    def activities(self) -> tuple[list[tuple[str | None, ...]], NDArray[np.int64]]:
        """Each (machine, state, action) that anyone has, and for each agent the index of its own.

        It is quick enough for every step, which `agents` is not.
        """
        import numpy as np

        kinds, indices = self._native.activities()
        return [tuple(names) for names in kinds], np.frombuffer(indices, "int64")

    def body_states(self) -> list[BodyState]:
        """What everyone's body is doing, in the order of their `ids`."""
        return [
            BodyState(
                it, id=AgentId(it["id"]), left_hand=Hand(it["left_hand"]), right_hand=Hand(it["right_hand"])
            )
            for it in self._native.data("body_states")
        ]

    @property
    def agents(self) -> pd.DataFrame:
        """A row for each agent by its id: x, y, z, vx, vy, radius, floor, group, machine, state and action."""
        import pandas as pd

        bodies = zip(("x", "y", "z", "vx", "vy"), (*self.positions.T, *self.velocities.T), strict=True)
        doings = pd.DataFrame(self._native.doings(), columns=["floor", "group", "machine", "state", "action"])
        frame = pd.DataFrame(dict(bodies, radius=self.radii)).join(doings)
        return frame.set_index(pd.Index(self.ids, name="id"))

    @property
    def vehicles(self) -> pd.DataFrame:
        """A row for each vehicle by its id. `heading` is in radians from the x axis."""
        import pandas as pd

        columns = ["id", "kind", "x", "y", "z", "heading", "speed", "length", "width", "passengers"]
        columns += ["group", "machine", "state"]
        return pd.DataFrame(self._native.data("vehicles"), columns=columns).set_index("id")

    def column(self, name: str) -> NDArray[Any]:
        """One `variable` of every agent. A `vec` gives N by 2.

        For an agent who lacks the variable, a column of numbers or vecs has NaN, and any other has None.
        """
        import numpy as np

        values = self._native.column(name)
        types = {type(value) for value in values}
        if types - {type(None)} == {tuple}:
            return np.array([value or (np.nan, np.nan) for value in values])
        if types in ({int}, {bool}):
            return np.array(values)
        return np.fromiter(values, float if types <= {int, float, type(None)} else object, len(values))

    # One agent

    def agent(self, id: int) -> Agent:
        """All that can be read of one agent."""
        fields = self._native.agent(whole("id", id))
        return Agent(fields, id=AgentId(id), machines=[RunningMachine(it) for it in fields["machines"]])

    def states(self, id: int) -> list[tuple[str, str]]:
        """Each of an agent's machines that is not suspended, with its state. A parent comes before its children."""
        return [(it.name, it.state) for it in self.agent(id).machines if it.state and not it.is_suspended]

    def is_at(self, id: int, place: str) -> bool:
        """Whether the agent would count as having arrived, had it been sent to the place."""
        return self._native.is_at(id, place)

    def variable(self, id: int, name: str) -> Any:
        """An agent's attribute, or a variable of one of its machines. `Child.name` says whose is meant."""
        return self._native.get(id, name)

    def set_variable(self, id: int, name: str, value: Any) -> None:
        self._native.set(id, name, value)

    def spawn(self, name: str, *arguments: Any, at: Point) -> AgentId:
        """Adds an agent at the nearest free spot. `name` is a machine, which gets the arguments, or an agent type."""
        return AgentId(self._native.spawn(name, arguments, position_of(at)))

    def spawn_player(self, at: Point) -> AgentId:
        """Adds an agent with no machine, for you to move. The others sense it, walk round it and make way for it."""
        return AgentId(self._native.spawn_player(position_of(at)))

    def spawn_player_as(self, name: str, *arguments: Any, at: Point) -> AgentId:
        """Adds a player. `name` is a machine, which gets the arguments, or an agent type."""
        return AgentId(self._native.spawn_player_as(name, arguments, position_of(at)))

    def walk_player(self, id: int, to: Point) -> None:
        """Moves a player, unless it would walk into a door, a lift or the like. That then leads it through."""
        self._native.walk_player(id, position_of(to))

    def interact(self, id: int, object: str, behavior: str | None = None, *arguments: Any) -> None:
        """Has an object lead a player through a behaviour. The default is the first on offer, or a passage."""
        self._native.interact(id, object, behavior, arguments)

    def cancel_interaction(self, id: int) -> None:
        """Ends a player's use of an object in the next step, or after a behaviour that is `Uninterrupted`."""
        self._native.cancel_interaction(id)

    def player(self, id: int) -> Player:
        """Who moves a player, and how its latest use of an object has ended."""
        return Player(*self._native.player(id))

    def remove_agent(self, id: int) -> None:
        """Takes an agent out, as its own `leave()` would."""
        self._native.remove_agent(id)

    def move_agent(self, id: int, to: Point) -> None:
        """Puts an agent at a position, and keeps it there until it is moved again or released."""
        self._native.move_agent(id, position_of(to))

    def turn_agent(self, id: int, heading: Point) -> None:
        self._native.turn_agent(id, tuple(heading))

    def release_agent(self, id: int) -> None:
        """Lets an agent that has been moved walk by itself again."""
        self._native.release_agent(id)

    # Events, orders and globals

    def send(self, event: str, *values: Any, to: int | None = None) -> None:
        """Raises an event, with the values that it carries, for one agent or else for all."""
        self._native.send(to, event, values)

    def guide(self, who: int | str, lines: str) -> None:
        """Gives an agent or a group an order, written as the lines of a reaction: `MOTION GO TO exit`."""
        if isinstance(who, str):
            self._native.guide(who, lines)
        else:
            self._native.guide_agent(who, lines)

    def __getitem__(self, name: str) -> Any:
        """A `GLOBAL`, a part of one such as `orders[2].count`, or an object's `door.locked`."""
        return self._native.get(None, name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._native.set(None, name, value)

    __iter__ = None

    def set_focus(self, points: Iterable[tuple[Point, float]]) -> None:
        """Sets the points of level of detail, each with its range."""
        self._native.set_focus([(tuple(point), reach) for point, reach in points])

    # The scene

    @property
    def scene(self) -> Scene:
        """The plan, the places and all else that the scripts declare."""
        return scene_of(self._native.data("scene"))

    def plan(self) -> Plan:
        """The picture of `crowdc plan`, with the people where they are now."""
        return plan_of(self._native)

    def distance_to(self, place: str, point: Point) -> float:
        """The straight distance from an (x, y) to a place. It is 0 inside the place's region."""
        return self._native.distance_to(place, tuple(point))

    @property
    def objects(self) -> dict[str, Object]:
        """The smart objects, by their names."""
        return {
            it["name"]: Object(
                it, parts=[*map(Part, it["parts"])], footprints=[*map(Footprint, it["footprints"])]
            )
            for it in self._native.data("objects")
        }

    @property
    def served(self) -> list[tuple[AgentId, str]]:
        """Each agent who has finished using an object in the last step, with that object's name."""
        return [(AgentId(id), name) for id, name in self._native.data("served")]

    def shape(self, object: str, name: str) -> Floats:
        """N by 3: the vertices of an object's `SHAPE` at its present value."""
        import numpy as np

        return np.array(self._native.shape(object, name))

    def move_object(self, name: str, to: Point) -> None:
        """Puts a smart object at a position, with its riders."""
        self._native.move_object(name, position_of(to))

    # Figures and explanations

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """The warnings from setting the scene up, such as a goal that cannot be reached."""
        return diagnostics_of(self._native.data("warnings"))

    @property
    def groups(self) -> dict[str, Group]:
        return {it["name"]: Group(it) for it in self._native.data("groups")}

    @property
    def records(self) -> dict[str, Statistics]:
        """What the scripts have passed to `record` so far."""
        return {name: Statistics(it) for name, it in self._native.data("records").items()}

    @property
    def trapped(self) -> list[AgentId]:
        """The agents who want to get somewhere and have no path there."""
        return [AgentId(id) for id in self._native.data("trapped")]

    @property
    def stuck(self) -> list[AgentId]:
        """The agents who are not trapped, but have long been unable to move or to be served."""
        return [AgentId(id) for id in self._native.data("stuck")]

    @property
    def troubles(self) -> list[Trouble]:
        """Where and why agents are trapped or stuck."""
        return [Trouble(it) for it in self._native.data("troubles")]

    def summary(self) -> Summary:
        """The run's figures if it stopped now. This reads the whole state, so it is too slow for every step."""
        return summary_of(self._native.data("summary"))

    def census(self) -> dict[str, int]:
        """How many machines are in each state. The keys are written `Machine.state`."""
        return self._native.census()

    def describe(self, who: int | str) -> str:
        """The machines and variables of an agent, a scenario or an object, as the shell's `:show` tells them."""
        return self._native.describe(str(who))

    def why(self, who: int | str) -> str:
        """Why an agent or a scenario stays in its states, or what goes on at an object, as `:why` tells it."""
        return self._native.why(str(who))
