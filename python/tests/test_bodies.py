"""The state of bodies, and the USD that the command writes, as USD's own library reads it."""

from pathlib import Path

import numpy as np
import pytest
from conftest import command
from pxr import Usd, UsdGeom, UsdSkel, UsdValidation

import crowdc

SCENE = Path(__file__).parents[2] / "tests/shots/scene.vic"


def test_body_states_tell_of_a_meal():
    world = crowdc.World(SCENE)
    seen = {}
    for _ in range(60):
        world.step()
        states = world.body_states()
        assert [it.id for it in states] == list(world.ids)
        seen.setdefault(states[0].clip, states[0])
    assert [it.character for it in states[:2]] == [None, "stick"]
    pick, bite = seen["pick"], seen["bite"]
    assert pick.right_hand.target == pytest.approx([4.1, 5.7, 0.7975]) == pick.gaze
    assert (pick.right_hand.shape, pick.clip_length, pick.left_hand.target) == ("grasp", 1.2, None)
    hand = bite.right_hand
    assert (hand.target, hand.holds, hand.object, hand.item) == ("mouth", "apples", "table", 1)


def stage_of(*options):
    done = command("run", SCENE, "--usd", "shot.usda", *options)
    assert done.returncode == 0, done.stderr
    return Usd.Stage.Open(str(Path("shot.usda").resolve()))


def joints_of(stage, person, frame):
    root = UsdSkel.Root(stage.GetPrimAtPath(f"/Shot/Crowd/person_{person}/Body"))
    cache = UsdSkel.Cache()
    cache.Populate(root, Usd.TraverseInstanceProxies())
    [binding] = cache.ComputeSkelBindings(root, Usd.TraverseInstanceProxies())
    assert binding.GetSkinningTargets()
    skeleton = binding.GetSkeleton()
    # The query's own world transforms are those of an instance's prototype.
    to_world = skeleton.ComputeLocalToWorldTransform(frame)
    matrices = [it * to_world for it in cache.GetSkelQuery(skeleton).ComputeJointSkelTransforms(frame)]
    names = skeleton.GetJointNamesAttr().Get()
    return {name: np.array(it.ExtractTranslation()) for name, it in zip(names, matrices, strict=True)}


@pytest.mark.parametrize("options", [[], ["--no-instances"]])
def test_usd_is_valid_and_a_hand_comes_to_its_apple(options):
    stage = stage_of(*options)
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert [it.GetMessage() for it in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    assert bool(stage.GetPrototypes()) == (options == [])
    assert (stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (288, 24)

    x, y = stage.GetRootLayer().customLayerData["origin"]
    for person, hand, apple in [(1, "right_hand", (4.1, 5.7)), (2, "mixamorig:RightHand", (3.9, 6.3))]:
        apple = np.array([apple[0] - x, 0.8, y - apple[1]])
        gaps = [np.linalg.norm(joints_of(stage, person, frame)[hand] - apple) for frame in range(0, 100, 2)]
        assert gaps[0] > 1
        assert min(gaps) < 0.15


def test_usd_hides_who_has_left_and_keeps_names_as_text():
    stage = stage_of("--fps", 5)
    people = [UsdGeom.Imageable(it) for it in stage.GetPrimAtPath("/Shot/Crowd").GetChildren()]
    shown = [sum(it.ComputeVisibility(frame) != "invisible" for it in people) for frame in (1, 60)]
    assert shown == [4, 5]
    names = {it.GetDisplayName() for it in stage.Traverse(Usd.TraverseInstanceProxies())}
    assert {'Staff "oak" @</>', "table.apples"} <= names
    assert len(list(Path("textures").iterdir())) == 1
