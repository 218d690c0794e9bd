"""What a game needs of a world."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import crowdc

WALKERS = "WALKABLE (0 0) (30 10)  gate REGION (29 0) (30 10)  GROUP g AT (1 2) (1 5) (1 8) RUNS M"


def walkers(code="move_to(gate);", **settings):
    machine = "SMACHINE M; { INITIAL s; STATES { s; DO {{ " + code + " }} } }"
    return crowdc.World({"a.vic": WALKERS, "a.hpts": machine}, **settings)


@pytest.mark.parametrize("interpreted", [False, True])
def test_an_isolated_error_stops_one_agent(interpreted):
    world = walkers("assert(self.id != 2); move_to(gate);", isolate_errors=True, interpreted=interpreted)
    world.step(30)
    (stopped,) = world.take_stopped()
    assert (stopped.agent, stopped.step, stopped.diagnostic.file) == (2, 0, "a.hpts")
    assert (world.positions[:, 0] > 2).tolist() == [True, False, True]


def test_activities_are_indices_into_their_kinds():
    world = walkers('if (self.id == 2) { play("wave", 9); }')
    world.step()
    kinds, indices = world.activities()
    assert [kinds[it] for it in indices] == [("M", "s", None), ("M", "s", "wave"), ("M", "s", None)]
    assert len(kinds) == 2


def test_a_frame_lies_between_two_steps():
    world = walkers()
    world.step(20)
    interpolator, before = crowdc.Interpolator(world), world.positions
    assert interpolator.advance(0.025) == 1
    world.step()
    interpolator.record(world)
    assert interpolator.appeared == interpolator.ids.tolist() == [1, 2, 3]
    assert np.allclose(interpolator.positions, before + 0.25 * (world.positions - before))
    assert interpolator.headings.shape == (3, 2)
    world.remove_agent(2)
    assert interpolator.advance(0.1) == 1
    world.step()
    interpolator.record(world)
    assert (interpolator.appeared, interpolator.departed) == ([], [2])
    assert interpolator.share == pytest.approx(0.25)
    with pytest.raises(crowdc.ArgumentError):
        interpolator.advance(-1)


def test_a_piece_comes_at_its_step_and_its_loss_is_told():
    world = walkers()
    ground = {"yard.wkt": "POLYGON ((0 10, 9 10, 9 20, 0 20, 0 10))"}
    change = crowdc.LevelChange().piece("yard", 'IMPORT "std/bench.sobj" WALKABLE FILE "yard.wkt"', ground)
    change.obstacle("rock", [(20, 0), (21, 1)]).object("seat", "bench", at=(5, 18))
    with ThreadPoolExecutor() as loader:
        prepared = loader.submit(world.schedule(change, 3).run)
        world.step(3)
        assert world.pieces == []
        world.step()
        prepared.result()
    assert (world.pieces, list(world.objects)) == (["yard", "rock", "seat"], ["seat"])
    player = world.spawn_player((2, 15))
    assert pickle.loads(pickle.dumps(world)).hash == world.hash
    world.schedule(crowdc.LevelChange().remove("yard").remove("seat"))
    world.step()
    assert world.take_losses() == [crowdc.Loss(4, "ground", player, None, None)]
    with pytest.raises(crowdc.ScriptError, match="<bad>"):
        world.schedule(crowdc.LevelChange().piece("bad", "WALKABLE")).run()
