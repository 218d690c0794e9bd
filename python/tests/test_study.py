"""Studies: their figures, their failures, and going on after a stop."""

import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import HALL, command, main, python, write

import crowdc

DICE = main(
    'for (integer i = 0; i < 9; i++) record("throw", uniform(0, sides)); finish();',
    "CONST integer sides = 6;",
)


class Counting(ThreadPoolExecutor):
    runs = 0

    def submit(self, *arguments):
        self.runs += 1
        return super().submit(*arguments)


def runs_made(scripts="hall", **arguments):
    """How many runs a study has to make, and their hashes."""
    with Counting(2) as executor:
        study = crowdc.study(scripts, **{"seeds": [1, 2], "steps": 5, "executor": executor} | arguments)
    return executor.runs, list(study.runs["hash"])


def test_its_table_and_report_are_the_commands():
    write(
        {
            "hall/timing.hpts": DICE["a.hpts"]
            .replace("finish();", "")
            .replace("INITIAL s;", "INITIAL s; FINAL s;")
        }
    )
    write({"hall/hall.vic": HALL + "SCENARIO Main"})
    flags = ["--sweep", "width=0.8,2.0", "--sweep", "sides=6,20", "--set", "many=5", "--seeds", "1..3"]
    done = command("run", "hall", *flags, "--table", "t.csv", "--report", "c.html")
    assert done.returncode == 0, done.stderr
    sweep = {"width": [0.8, 2.0], "sides": np.array([6, 20])}
    study = pickle.loads(pickle.dumps(crowdc.study("hall", seeds=range(1, 4), sweep=sweep, set={"many": 5})))
    expected = pd.read_csv("t.csv", dtype={"hash": str})
    pd.testing.assert_frame_equal(study.runs, expected, check_dtype=False, check_exact=True)
    assert study.runs["throw.p95"].tolist() == [it.records["throw"].p95 for it in study.summaries]
    study.table("p.csv")
    assert Path("p.csv").read_bytes() == Path("t.csv").read_bytes()
    study.report("p.html")
    assert Path("p.html").read_text() == Path("c.html").read_text()
    assert study.run({"width": 2.0, "sides": 6}, 2).summary.hash == expected["hash"][7]


def test_estimates_and_differences():
    study = crowdc.study(DICE, seeds=range(1, 11), sweep={"sides": [6, 12]})
    means = study.runs.groupby("sides")["throw.mean"]
    estimates = study.estimates.xs("throw.mean", level="figure")
    assert estimates["mean"].to_dict() == pytest.approx(means.mean().to_dict())
    assert estimates["ci95"].to_dict() == pytest.approx((means.sem() * 2.262).to_dict(), rel=1e-3)
    # A seed throws the same dice in each option, so twice the sides add the first option's throws again.
    assert study.differences.loc[(12, "throw.mean")].tolist() == pytest.approx(
        estimates.loc[6].tolist(), nan_ok=True
    )


def test_names_and_values_stay_as_they_were_given():
    scripts = main("record(label, 1); finish();", 'CONST string label = "";  CONST vec at = vec(0, 0);')
    labels = ["=1+1", "007", "NA", "a,b"]
    study = crowdc.study(scripts, seeds=[2**64 - 1, 0], sweep={"label": labels, "at": [(1, 2)]})
    assert study.runs["label"].tolist() == [label for label in labels for _ in range(2)]
    assert study.runs["at"].tolist() == [(1, 2)] * 8
    assert study.runs["seed"].tolist() == [2**64 - 1, 0] * 4
    assert study.runs["'=1+1.count"].notna().tolist() == [True] * 2 + [False] * 6


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"seeds": []}, ValueError, "no seed"),
        ({"seeds": 30}, TypeError, r"range\(1, 31\)"),
        ({"seeds": [1, 1]}, ValueError, "twice"),
        ({"seeds": range(10**15)}, ValueError, "at most"),
        ({"sweep": {"width": []}}, ValueError, "width"),
        ({"sweep": {"width": 2}}, TypeError, "a list of values"),
        ({"sweep": {"width": "12"}}, TypeError, "a list of values"),
        ({"sweep": {"width": [1, 1]}}, ValueError, "twice"),
        ({"sweep": {"width": [1]}, "set": {"width": 2}}, ValueError, "both"),
        ({"sweep": {"widht": [1]}}, crowdc.RefusedError, "did you mean"),
        ({"sweep": {"width": [1, "wide"]}}, crowdc.RefusedError, "`wide`"),
        ({"executor": "dask"}, TypeError, "`executor` must be"),
        ({"store": "runs", "functions": {"void f()": print}}, ValueError, "host functions"),
    ],
)
def test_a_wrong_call_is_refused_before_any_run(arguments, error, words):
    with Counting() as executor, pytest.raises(error, match=words):
        crowdc.study("hall", **{"seeds": [1], "executor": executor} | arguments)
    assert executor.runs == 0


def test_a_failed_run_is_named_and_the_finished_ones_are_kept():
    scripts = main(
        'float throw = uniform(0, sides); record("throw", throw); assert(throw < 6); finish();',
        "CONST integer sides = 6;",
    )
    throws = crowdc.study(scripts, seeds=range(1, 9)).runs["throw.mean"]
    seed = (
        int((throws * 7 / 6 >= 6).idxmax()) + 1
        if (throws * 7 / 6 >= 6).any()
        else pytest.fail("choose other seeds")
    )
    with pytest.raises(crowdc.StudyError, match=f"sides=7 and seed {seed} has failed") as caught:
        crowdc.study(scripts, seeds=range(1, 9), sweep={"sides": [6, 7]})
    assert isinstance(caught.value.__cause__, crowdc.RunError)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.option, error.seed, error.diagnostics[0].file) == ({"sides": 7}, seed, "a.hpts")
    assert error.study.runs.query("sides == 6")["throw.mean"].tolist() == throws.tolist()
    assert error.study.missing[0] == ({"sides": 7}, seed)
    # Even with no store, the next study goes on from them.
    assert runs_made(scripts, seeds=range(1, 9), sweep={"sides": [6]}, steps=None)[0] == 0


def test_a_study_whose_first_run_fails_has_empty_frames():
    with pytest.raises(crowdc.StudyError, match="seed 4 has failed") as caught:
        crowdc.study(main("assert(false);"), seeds=[4])
    study = caught.value.study
    assert (len(study.runs), len(study.estimates), len(study.differences), study.missing) == (
        0,
        0,
        0,
        [({}, 4)],
    )


def test_trapped_people_are_a_warning():
    scene = """IMPORT "std/walking.hpts"  CONST gap 0.0  WALKABLE (0 0) (4 4)  WALKABLE ((4 + gap) 0) (9 4)
        out POSITION (8 2)  GROUP g AT (1 1) RUNS Walker(out)"""
    with pytest.warns((crowdc.UnfinishedWarning, crowdc.ScriptWarning)) as caught:
        study = crowdc.study({"a.vic": scene}, seeds=[7], sweep={"gap": [0, 1]}, duration=9)
    assert any(
        "gap=1 and seed 7" in str(it.message) for it in caught if it.category is crowdc.UnfinishedWarning
    )
    assert study.unfinished == [({"gap": 1}, 7)]


def test_a_store_is_reused_only_for_the_same_run(monkeypatch):
    write(
        {
            "hall/hall.vic": HALL + 'OBSTACLE FILE "pillar.wkt"',
            "hall/pillar.wkt": "POLYGON ((1 1, 2 1, 2 2, 1 1))",
        }
    )
    count, hashes = runs_made(store="runs")
    assert (count, runs_made(store="runs", interpreted=True, threads=2)) == (2, (0, hashes))
    assert runs_made(store="runs", seeds=[1, 2, 3])[0] == 1
    changes = [
        {"steps": 6},
        {"dt": 0.05},
        {"set": {"many": 3}},
        {"sweep": {"many": [4]}},
        {"budget_agents": 1},
    ]
    for change in [*changes, {"steps": None, "duration": 0.7}]:
        assert runs_made(store="runs", **change) == runs_made(**change)
    write({"hall/pillar.wkt": "POLYGON ((1 1, 3 1, 3 3, 1 1))"})
    assert runs_made(store="runs") == runs_made()
    monkeypatch.setattr(crowdc._native, "FINGERPRINT", "another build")
    assert runs_made(store="runs")[0] == 2


def test_a_damaged_run_in_the_store_is_made_again():
    _, hashes = runs_made(store="runs", seeds=range(5))
    empty, cut, flipped, swapped, whole = sorted(Path("runs").iterdir())
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-1])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"\xc1")
    swapped.write_bytes(whole.read_bytes())
    assert runs_made(store="runs", seeds=range(5)) == (4, hashes)


def test_a_killed_study_goes_on_from_its_store():
    script = """
import crowdc, time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

class Stalling(ThreadPoolExecutor):
    def submit(self, simulate, job, option, seed, *rest):
        return super().submit(simulate, job, option, seed, *rest) if seed < 3 else super().submit(stall)

def stall():
    while len(list(Path("runs").glob("*.run"))) < 3:
        time.sleep(0.01)
    print("stalled")
    time.sleep(600)

crowdc.study("hall", seeds=range(5), steps=5, store="runs", executor=Stalling(1))
"""
    with python(script) as process:
        assert process.stdout.readline() == "stalled\n"
        process.send_signal(signal.SIGKILL)
    assert runs_made(store="runs", seeds=range(5)) == (2, runs_made(seeds=range(5))[1])


def test_ctrl_c_leaves_the_finished_runs_for_the_next_call():
    class Interrupted(Counting):
        def submit(self, *arguments):
            if self.runs == 3:
                raise KeyboardInterrupt
            future = super().submit(*arguments)
            future.result()
            return future

    with Interrupted(1) as executor, pytest.raises(KeyboardInterrupt):
        crowdc.study("hall", seeds=range(5), steps=5, executor=executor)
    count, hashes = runs_made(seeds=range(5))
    assert (count, runs_made(seeds=range(5))) == (2, (5, hashes))


def test_a_stored_run_serves_another_sweep():
    scripts = main('print("sides", sides); record("sides", sides); finish();', "CONST integer sides = 6;")
    crowdc.study(scripts, seeds=[1, 2], steps=5, sweep={"sides": [4, 8]}, store="runs")
    with Counting() as executor:
        study = crowdc.study(
            scripts, seeds=[2], steps=5, sweep={"sides": [8, 6, 4]}, store="runs", executor=executor
        )
    assert (executor.runs, study.runs["sides.mean"].tolist()) == (1, [8, 6, 4])
    assert study.printed == ["sides 8\n", "sides 6\n", "sides 4\n"]
    assert [it.records["sides"].max for it in study.summaries] == [8, 6, 4]


def test_a_file_that_only_a_later_option_reads_travels_too():
    scene = 'CONST pillars 0  FOR i IN 1..pillars  OBSTACLE FILE "pillar.wkt"  END' + HALL
    write({"hall/hall.vic": scene, "hall/pillar.wkt": "POLYGON ((1 1, 4 1, 4 4, 1 1))"})
    expected = [crowdc.run("hall", set={"pillars": count}, steps=5).summary.hash for count in (0, 1)]
    assert runs_made(seeds=[1], sweep={"pillars": [0, 1]}) == (2, expected)


def test_an_option_that_cannot_be_set_up_is_named():
    with pytest.raises(crowdc.ScriptError, match="no-room") as caught:
        crowdc.study("hall", seeds=[1], sweep={"many": [5, 5000]})
    assert caught.value.__notes__ == ["That was with many=5000."]


def test_a_study_without_its_report():
    study = crowdc.study("hall", seeds=[1, 2], report=False)
    pd.testing.assert_frame_equal(study.runs, crowdc.study("hall", seeds=[1, 2]).runs, check_exact=True)
    assert study.estimates.loc["time", "mean"] == pytest.approx(study.runs["time"].mean())
    assert "ci95" in study._repr_html_()
    with pytest.raises(crowdc.OutputError, match="report=False"):
        study.report("r.html")


def test_the_progress_bar_counts_runs(capsys):
    crowdc.study("hall", seeds=range(3), steps=1, sweep={"width": [1, 2]}, progress=True)
    assert "/6 " in capsys.readouterr().err


def test_a_mean_that_overflows_is_still_a_number():
    study = crowdc.study(main('record("x", -1e308); record("x", -1e308); finish();'), seeds=[1])
    assert study.runs[["x.min", "x.mean"]].values.tolist() == [[-1e308, -np.inf]]
