"""A player who uses objects."""

import pytest

import crowdc

TOWER = """IMPORT "std/lift.sobj"  IMPORT "std/bench.sobj"
WALKABLE (0 0) (20 10)  WALKABLE HEIGHT 4 (0 0) (20 10)
SOBJ car OF lift POSITION (5 5)  SOBJ rest OF bench POSITION (10 4 5)"""


def test_a_player_takes_a_lift_and_is_called_off_a_bench():
    world = crowdc.World({"a.vic": TOWER, "a.hpts": "AGENT Hero; { }"})
    hero = world.spawn_player_as("Hero", at=(7, 5))
    world.walk_player(hero, (6.1, 5))
    controls = set()
    while (control := world.player(hero).control) != "host" and world.steps < 600:
        controls.add(control)
        world.step()
    assert controls == {"led", "carried"} and world.agent(hero).position[2] == 4
    assert world.player(hero) == crowdc.Player("host", has_failed=False)

    with pytest.raises(crowdc.Error, match="it has sit, sit_for"):
        world.interact(hero, "rest", "lie")
    world.interact(hero, "rest", "sit_for", 100)
    world.step(100)
    world.cancel_interaction(hero)
    world.step()
    assert world.player(hero) == crowdc.Player("host", has_failed=True)
