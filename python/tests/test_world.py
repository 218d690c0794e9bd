"""A world that the host steps, and a session."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from conftest import main, summary_of_command, write

import crowdc


def test_it_gives_the_bits_of_the_command_on_each_engine():
    expected = summary_of_command("hall", "--seed", 3, "--steps", 30)["hash"]
    for settings in ({}, {"interpreted": True, "threads": 1}):
        world = crowdc.World(crowdc.compile("hall"), seed=3, **settings)
        world.step(29)
        world.step()
        assert (world.hash, world.steps, world.time, world.seed, world.dt) == (expected, 30, 3, 3, 0.1)
        assert world.interpreted == bool(settings)


def test_rows_are_in_the_order_of_the_ids():
    cat = "AGENT Cat; { ATTRIBUTES { integer number = self.id; } }"
    world = crowdc.World(
        {"a.vic": "WALKABLE (0 0) (30 30)  corner POSITION (1 1)  GROUP g SIZE 200 OF Cat", "a.hpts": cat}
    )
    world.guide("g", "MOTION GO TO corner")
    world.step(30)
    # With few agents left, their ids lie far apart.
    for kept in (range(2, 201, 3), [2, 200], []):
        for id in set(world.ids) - set(kept):
            world.remove_agent(id)
        agents = [world.agent(id) for id in kept]
        assert (
            world.ids.tolist() == world.column("number").tolist() == world.agents.index.tolist() == list(kept)
        )
        assert world.positions.shape == (len(kept), 3)
        arrays = {"position": world.positions, "velocity": world.velocities, "heading": world.headings}
        for field, array in (arrays | {"wish": world.wishes, "radius": world.radii}).items():
            assert array.tolist() == [agent[field] for agent in agents]
        assert world.agents.y.tolist() == [agent.position[1] for agent in agents]
        assert world.agents.group.tolist() == ["g"] * len(kept)


RUNNER = """
EXTERN EVENT whistle;  EVENT pace(float speed);
EXTERN FUNCTION float mud(vec at);  EXTERN FUNCTION void shout(agent who);
SMACHINE Runner; {
  PARAMS place target;
  VARIABLES { float top = 3; }
  INITIAL ready;
  STATES { ready; running; ENTRY {{ shout(self); }} {{ set_speed(top - mud(self.position)); }} DO {{ move_to(target); }} }
  TRANSITION ready -> running: EVENT whistle;
  TRANSITION ready -> ready: EVENT pace; {{ top = pace.speed; }}
}"""
FIELD = {"a.vic": "WALKABLE (0 0) (50 20)  goal REGION (45 0) (50 20)", "a.hpts": RUNNER}


def field(mud, shout=lambda who: None):
    world = crowdc.World(FIELD, functions={"float mud(vec)": mud, "void shout(agent)": shout}, tracing=True)
    return world, world.spawn("Runner", "goal", at=(1, 10))


def test_host_functions_events_and_variables():
    shouted = []
    world, runner = field(lambda at: np.float32(2) if at[0] > 10 else 0, shouted.append)
    idle = world.spawn("Runner", "goal", at=np.array([1, 5, 0]))
    world.step()
    world.send("pace", 4, to=runner)
    world.step()
    assert world.column("top").tolist() == [4, 3]
    world.set_variable(runner, "top", 3)
    world.send("whistle", to=runner)
    world.step(60)
    assert 12 < world.agent(runner).position[0] < 15
    assert shouted == [runner]
    assert isinstance(shouted[0], crowdc.AgentId)
    assert (world.states(runner), world.states(idle)) == ([("Runner", "running")], [("Runner", "ready")])
    assert world.census() == {"Runner.ready": 1, "Runner.running": 1}
    assert "whistle" in world.why(idle)
    assert "top" in world.describe(idle)
    assert [it.to for it in world.take_events() if it.kind == "transition"] == ["ready", "running"]
    assert world.take_events() == []
    assert (world.is_at(runner, "goal"), world.distance_to("goal", (40, 3))) == (False, 5)


@pytest.mark.parametrize(
    ("mud", "cause"),
    [
        (lambda at: 1 / 0, ZeroDivisionError),
        (lambda at: object(), TypeError),
        (lambda at: "deep", type(None)),
        (lambda at: exec("raise OSError('two\\nlines \\x1b' + 'long' * 999)"), OSError),
    ],
)
def test_a_host_function_that_fails_is_the_cause(mud, cause):
    world, _ = field(mud)
    world.send("whistle")
    with pytest.raises(crowdc.RunError, match="mud") as caught:
        world.step(5)
    assert type(caught.value.__cause__) is cause
    assert caught.value.diagnostics[0].file == "a.hpts"


def test_a_host_function_cannot_call_its_own_world():
    world, _ = field(lambda at: world.time)
    world.send("whistle")
    with pytest.raises(crowdc.RunError, match="in the middle of a call"):
        world.step(5)


def test_a_missing_function_and_wrong_names():
    with pytest.raises(crowdc.ExternError, match="mud"):
        crowdc.World(FIELD)
    world, runner = field(lambda at: 0)
    with pytest.raises(crowdc.NoAgentError):
        world.agent(runner + 1)
    with pytest.raises(crowdc.NoNameError):
        world["nothing"]
    with pytest.raises(crowdc.ArgumentError):
        world.spawn("Runner", 3, at=(0, 0))
    with pytest.raises(crowdc.ArgumentError, match="a position is"):
        world.move_agent(runner, (1, 2, 3, 4))


def test_a_world_whose_function_refers_to_it_is_collected():
    class Game:
        def __init__(self):
            self.world, _ = field(self.mud)

        def mud(self, at):
            return 0

    game = weakref.ref(Game())
    gc.collect()
    assert game() is None


def test_values_of_each_type_come_back():
    declarations = """ENUM Good { bread, fish }  STRUCT Order { Good good; vec at; }
        GLOBAL integer i;  GLOBAL float f;  GLOBAL boolean b;  GLOBAL string s;  GLOBAL vec v;  GLOBAL agent a;
        GLOBAL Order basket[..4];  GLOBAL integer pair[2];"""
    world = crowdc.World({"a.vic": "GROUP g", "a.hpts": declarations})
    assert world["a"] is None
    basket = [{"good": "fish", "at": (1.0, 2.0)}]
    values = {"i": -(2**63), "f": 0.1, "b": True, "s": "é", "v": (1.0, 2.5), "a": crowdc.AgentId(1)}
    for name, value in (values | {"basket": basket, "pair": [3, 4]}).items():
        world[name] = value
        assert (world[name], type(world[name])) == (value, type(value))
    world["v"], world["basket[0].good"], world["i"], world["b"] = (
        np.arange(2),
        "bread",
        np.uint8(7),
        np.False_,
    )
    assert (world["v"], world["basket[0].good"], world["i"], world["b"]) == ((0, 1), "bread", 7, False)
    basket.append(basket)
    with pytest.raises(ValueError, match="nested too deeply"):
        world["basket"] = basket


def test_a_column_that_some_agents_lack():
    cat = 'AGENT Cat; { ATTRIBUTES { integer lives = 9; vec home = vec(1, 2); string name = "Tom"; } }'
    world = crowdc.World({"a.vic": "GROUP cats OF Cat  GROUP others", "a.hpts": cat})
    np.testing.assert_equal(world.column("lives"), [9, np.nan])
    np.testing.assert_equal(world.column("home"), [[1, 2], [np.nan, np.nan]])
    assert world.column("name").tolist() == ["Tom", None]


def test_a_player_stays_where_it_is_put():
    world = crowdc.World("hall")
    player = world.spawn_player((1, 1))
    world.move_agent(player, (2, 2))
    world.turn_agent(player, (0, -1))
    world.set_focus([((2, 2), 10)])
    world.step(5)
    assert (world.agent(player).position, world.agent(player).heading) == ([2, 2, 0], [0, -1])
    world.move_agent(1, (4, 5))
    world.release_agent(1)
    world.step(20)
    assert world.agent(1).position[1] < 4.5


def test_snapshots_pickles_and_copies_go_on_alike():
    world = crowdc.World("hall", seed=5)
    world.step(10)
    others = [crowdc.World.restore("hall", world.save()), pickle.loads(pickle.dumps(world)), copy.copy(world)]
    for each in [world, *others]:
        each.step(10)
    assert [(it.steps, it.hash) for it in others] == [(20, world.hash)] * 3


def test_an_edit_keeps_the_state():
    world = crowdc.World(main("n += 1;", "GLOBAL integer n;"))
    world.step(3)
    with pytest.raises(crowdc.ScriptError):
        world.edit(main("nonsense();"))
    assert world.edit(main('n += 10; print(n); record("n", n);', "GLOBAL integer n;")) == []
    world = copy.copy(world)
    world.step()
    assert (world["n"], world.take_printed(), world.records["n"].mean) == (13, "13\n", 13)


def test_the_scene_and_its_objects():
    scene = """IMPORT "std/door.sobj"  IMPORT "cushion.sobj"
        WALKABLE (0 0) (10 6)  OBSTACLE (1 1) (2 2)  WALKABLE HEIGHT -3 (16 0) (26 6)
        STAIRS down FROM (10 0 3) TO (16 -3 3) WIDTH 1.5  cellar POSITION (22 -3 3)
        SOBJ front OF door POSITION (4 5)  SOBJ seat OF cushion POSITION (8 5)  GROUP g AT (20 -3 3)"""
    cushion = 'OBJECT cushion\n  SHAPE dent FILE "dent.json"\nEND\n'
    world = crowdc.World(
        {"a.vic": scene, "cushion.sobj": cushion, "dent.json": {"frames": [[[0, 0, 1]], [[0, 0, 0]]]}}
    )
    assert {number: floor.geometry.area for number, floor in world.scene.floors.items()} == {0: 59, -1: 60}
    assert (world.scene.stairs["down"].floors, world.scene.places["cellar"].floor) == ([0, -1], -1)
    assert (world.agent(1).floor, world.agents.floor.tolist(), world.groups["g"].size) == (-1, [-1], 1)
    assert world.scene.places["cellar"].geometry.coords[:] == [(22, 3)]
    world["front.locked"] = True
    door = world.objects["front"]
    assert (door.type, door.readings["locked"], door.parts[0].name, door.footprints[0].is_solid) == (
        "door",
        True,
        "leaf",
        True,
    )
    world.move_object("seat", (7, 4))
    assert world.objects["seat"].position == [7, 4, 0]
    assert world.shape("seat", "dent").tolist() == [[0, 0, 1]]


def test_a_session_edits_and_rewinds():
    session = crowdc.Session(main("n += by;", "GLOBAL integer n;  CONST integer by = 1;"))
    session.execute("n = 100;")
    session.step(10)
    session.rewind(4)
    assert (session.evaluate("n"), session.world["n"]) == ("106", 106)
    snapshot = session.world.save()
    session.set_constant("by", 10)
    session.world.step()
    session.undo()
    session.step()
    assert session.world["n"] == 117
    session.replace_parts("Main", "VARIABLES { integer own = 4; }")
    session.set_variable("Main", "own", "n - 17")
    assert session.evaluate("own", who="Main") == "100"
    session.remove("own", machine="Main")
    assert "own" not in session.source_of("Main")
    session.declare(hpts="GLOBAL integer extra = 5;", vic="GROUP g SIZE 2 RUNS Main")
    assert session.first_where([1, 2], "Main", "self.id == 3") is None
    session.step()
    assert session.first_where([1, 2], "Main", "self.id == 2") == 2
    assert "extra" in session.names
    assert any("extra" in edit for edit in session.unsaved_edits)
    session.restore(snapshot)
    assert session.world["n"] == 106


def test_a_session_reloads_its_files_and_keeps_those_in_memory():
    write({"a.vic": 'WALKABLE FILE "plan.wkt"  GROUP g'})
    session = crowdc.Session("a.vic", files={"plan.wkt": "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))"})
    assert session.reload() is None
    write({"a.vic": 'WALKABLE FILE "plan.wkt"  GROUP g  spot POSITION (1 1)'})
    assert session.reload().notes == ()
    session.guide("g", "MOTION GO TO spot")
    session.step(50)
    assert session.world.is_at(1, "spot")


def test_a_session_takes_drawings():
    scene = "UNITS CM  WALKABLE (0 0) (900 600)  WALKABLE HEIGHT -300 (0 0) (400 400)  GROUP g AT (100 100)"
    session = crowdc.Session({"a.vic": scene})
    obstacle = session.draw_obstacle(np.array([(4, 1), (4.5, 3)]), floor=0)
    assert obstacle.lines == ("OBSTACLE (400 100) (450 300)",)
    assert session.drawn_lines == list(obstacle.lines)
    session.draw_place("cellar", [(1, 1), (2, 2)], floor=-1)
    session.draw_place("out", [(8, 0), (9, 6)], floor=0)
    session.draw_object("front", "door", (2, 5), settings={"locked": True}, floor=0)
    assert (session.world.scene.places["cellar"].floor, session.world["front.locked"]) == (-1, True)
    assert ("door" in session.object_types, session.scene_file.name) == (True, "a.vic")
    with pytest.raises(crowdc.ArgumentError, match="choose one of the plan's floors"):
        session.draw_obstacle([(0, 0), (1, 1)])
    with pytest.raises(crowdc.ArgumentError, match=r"is \(x, y\)"):
        session.draw_obstacle([(0, 0, 0), (1, 1, 0)], floor=0)
    session.send_group("g", "out", leaves=True)
    session.step(10)
    assert session.world.agent(1).direction[0] > 0.5
    session.step(100)
    assert session.world.population == 0


def test_who_waits_for_an_object_and_who_is_served():
    scene = """IMPORT "std/turnstile.sobj"  WALKABLE (0 0) (5 4)  WALKABLE (4 1.6) (7 2.4)  WALKABLE (6 0) (11 4)
        SOBJ gate OF turnstile POSITION (5.5 2)  start REGION (0 0) (3 4)  out REGION (10 0) (11 4)
        GROUP g SIZE 5 IN start GOES TO out LEAVES"""
    world = crowdc.World({"a.vic": scene})
    served, waited_at = [], set()
    while world.population and world.time < 60:
        world.step()
        served += world.served
        waited_at |= {agent.venue for agent in map(world.agent, world.ids) if agent.is_waiting}
    assert (sorted(served), waited_at) == ([(id, "gate") for id in range(1, 6)], {"gate"})
