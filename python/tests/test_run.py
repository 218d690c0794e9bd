"""One run, and its outputs beside those of the command."""

import html
import pickle
import re
from pathlib import Path

import pandas as pd
import pedpy
import pytest
from conftest import main, summary_of_command, write

import crowdc


@pytest.mark.parametrize("keep", [(), ("people", "report", "trajectory", "events", "replay")])
def test_its_outputs_are_the_commands(keep):
    flags = [
        "--people",
        "p.csv",
        "--trajectory",
        "t.txt",
        "--trace",
        "e.jsonl",
        "--measure",
        "room",
        "--html",
        "c.html",
    ]
    expected = summary_of_command("hall", "--seed", 3, "--set", "width=2", *flags)
    run = crowdc.run("hall", seed=3, set={"width": 2}, keep=keep, measure=["room"] if keep else [])
    # Outputs that are made later come from the scripts as they were.
    write({"hall/hall.vic": "nonsense"})
    run = pickle.loads(pickle.dumps(run))

    assert run.summary == expected | {"seconds": run.summary.seconds, "troubles": []}
    assert run.summary.left == run.summary["spawned"] == 12
    pd.testing.assert_frame_equal(run.people, pd.read_csv("p.csv"), atol=0.006, check_dtype=False)
    pd.testing.assert_frame_equal(run.measure("room"), pd.read_csv("room.csv"))
    trace = pd.read_json("e.jsonl", lines=True)
    pd.testing.assert_frame_equal(run.events, trace, check_dtype=False, check_like=True)
    loaded, direct = pedpy.load_trajectory(trajectory_file=Path("t.txt")), run.to_pedpy()
    assert direct.frame_rate == loaded.frame_rate
    columns = ["id", "frame", "x", "y"]
    pd.testing.assert_frame_equal(direct.data[columns], loaded.data[columns], atol=1e-4)
    run.replay("p.html")
    assert Path("p.html").read_bytes() == Path("c.html").read_bytes()
    run.report("r.html")
    assert "<svg" in Path("r.html").read_text()


def test_pedpy_counts_everyone_through_the_door():
    run = crowdc.run("hall")
    trajectory = run.to_pedpy()
    assert pedpy.is_trajectory_valid(
        traj_data=trajectory, walkable_area=pedpy.WalkableArea(run.scene.floor().geometry)
    )
    counts, _ = pedpy.compute_n_t(
        traj_data=trajectory, measurement_line=pedpy.MeasurementLine([(6.5, 0), (6.5, 1)])
    )
    assert counts["cumulative_pedestrians"].iloc[-1] == 12


def test_floors_are_never_overlaid_for_pedpy():
    scene = "WALKABLE (0 0) (9 9)  WALKABLE HEIGHT 3 (0 0) (9 9)  GROUP low AT (1 1)  GROUP high AT (2 3 2)"
    run = crowdc.run({"a.vic": scene}, steps=2)
    assert run.trajectory.values.tolist() == [
        [1, 0, 1, 1, 0, 0],
        [2, 0, 2, 2, 3, 1],
        [1, 1, 1, 1, 0, 0],
        [2, 1, 2, 2, 3, 1],
    ]
    assert run.to_pedpy(floor=1).data["id"].tolist() == [2, 2]
    with pytest.raises(crowdc.ArgumentError, match=r"\[0, 1\]"):
        run.to_pedpy()


def test_a_run_with_nobody_has_empty_frames():
    run = crowdc.run(main("finish();"))
    assert (len(run.people), len(run.trajectory), len(run.events), run.summary.ended) == (0, 0, 0, "finish")
    assert list(run.people) == list(crowdc.run("hall", steps=1).people)


def test_it_prints_once_and_also_before_an_error(capsys):
    run = crowdc.run(main("print(time());"), duration=0.2)
    assert (len(run.trajectory), run.printed, capsys.readouterr().out) == (0, "0\n0.1\n", "0\n0.1\n")
    with pytest.raises(crowdc.RunError):
        crowdc.run(main('print("last words"); assert(false);'))
    assert capsys.readouterr().out == "last words\n"


def test_host_functions_are_never_called_for_a_repeat():
    calls = []
    scripts = main("tick();", "EXTERN FUNCTION void tick();") | {
        "a.vic": "spot REGION (0 0) (1 1) SCENARIO Main GROUP g"
    }
    run = crowdc.run(scripts, steps=3, functions={"void tick()": lambda: calls.append(1)})
    assert (len(run.trajectory), len(run.people), len(calls)) == (3, 1, 3)
    assert "<iframe" in run._repr_html_()
    with pytest.raises(crowdc.OutputError, match=r"measure=\['spot'\]"):
        run.measure("spot")


def test_a_world_runs_on_from_where_it_is():
    world = crowdc.World("hall")
    world.step(10)
    run = world.run()
    assert run.trajectory["frame"].min() == 10
    assert run.summary.hash == crowdc.run("hall").summary.hash
    assert not world.tracing
    assert len(run.people) == 12


def test_trapped_people_are_a_warning():
    scene = """IMPORT "std/walking.hpts"  WALKABLE (0 0) (4 4)  WALKABLE (6 0) (9 4)  out POSITION (8 2)
        GROUP g AT (1 1) (2 2) RUNS Walker(out)"""
    with pytest.warns((crowdc.UnfinishedWarning, crowdc.ScriptWarning)) as caught:
        run = crowdc.run({"a.vic": scene}, duration=3)
    assert [str(it.message)[:9] for it in caught if it.category is crowdc.UnfinishedWarning] == ["2 trapped"]
    assert run.summary.trapped == [1, 2]
    assert run.people["left"].isna().all()


def test_a_notebook_gets_the_replay_as_text_in_a_frame():
    run = crowdc.run({'"><b>.vic': "GROUP g"}, steps=3)
    [page] = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', run._repr_html_()).groups()
    run.replay("r.html")
    assert html.unescape(page) == Path("r.html").read_text()


def test_the_progress_bar_shows_only_where_it_is_wanted(capsys):
    crowdc.run("hall", steps=20)
    assert capsys.readouterr().err == ""
    crowdc.run("hall", steps=20, progress=True)
    assert "/20 " in capsys.readouterr().err
