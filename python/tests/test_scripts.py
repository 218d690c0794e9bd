"""Compiling, checking and testing, and what can stand for a file or a constant."""

import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import HALL, command, main, write

import crowdc


def test_an_error_has_its_diagnostics_also_after_pickling():
    with pytest.raises(crowdc.ScriptError, match=r"^a.vic:2:12: error\[unknown-place\]") as caught:
        crowdc.compile({"a.vic": "\nGROUP g IN hall"})
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.diagnostics) == (
        crowdc.ScriptError,
        str(caught.value),
        caught.value.diagnostics,
    )
    [found] = copy.diagnostics
    assert (found.file, found.line, found.column, found.code, found.is_error) == (
        "a.vic",
        2,
        12,
        "unknown-place",
        True,
    )
    assert (found.labels[0].text, found.labels[0].line) == ("hall", 2)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: crowdc.compile("nowhere.vic"), crowdc.RefusedError, "cannot read nowhere.vic"),
        (lambda: crowdc.compile(3), TypeError, "give a path"),
        (lambda: crowdc.compile([]), crowdc.ArgumentError, "no .hpts"),
        (lambda: crowdc.compile("hall", set={"widht": 2}), crowdc.RefusedError, "did you mean `width`"),
        (lambda: crowdc.compile("hall", set={"width": None}), TypeError, "`width` cannot be set to None"),
        (
            lambda: crowdc.compile("hall", set={"width": float("nan")}),
            crowdc.RefusedError,
            "cannot set `width`",
        ),
        (lambda: crowdc.compile("hall", dt=0), ValueError, "a step takes"),
        (lambda: crowdc.compile("hall", files={"a.wkt": 3}), TypeError, "cannot be made of"),
        (lambda: crowdc.World("hall", sed=3), TypeError, "'sed'"),
        (lambda: crowdc.World("hall", seed=-1), ValueError, "`seed` must be from 0"),
        (lambda: crowdc.World("hall", seed=1.5), TypeError, "`seed` must be a whole number"),
        (lambda: crowdc.World.restore("hall", b"junk"), crowdc.RefusedError, "snapshot"),
        (lambda: crowdc.run("hall", duration=-1), ValueError, "`duration`"),
        (lambda: crowdc.run("hall", duration=1, steps=1), ValueError, "either"),
        (lambda: crowdc.run("hall", keep=["film"]), ValueError, "its outputs are people"),
        (lambda: crowdc.run("hall", measure=["rom"]), LookupError, "did you mean `room`"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_warnings_point_at_the_caller():
    with pytest.warns(crowdc.ScriptWarning, match="unreachable-state") as caught:
        program = crowdc.compile({"a.hpts": "SMACHINE Main; { INITIAL a; STATES { a; b; } }"})
    assert caught[0].filename == __file__
    assert [it.code for it in program.warnings] == ["unreachable-state"]


def test_check_sets_the_scene_up():
    assert crowdc.check(Path("hall")) == []
    assert [it.code for it in crowdc.check("hall", set={"many": 5000}) if it.is_error] == ["no-room"]


def test_constants_of_each_type():
    declarations = """ENUM Mood { calm, wild }  CONST integer i = 0;  CONST float f = 0;  CONST boolean b = false;
        CONST string s = "";  CONST vec v = vec(0, 0);  CONST Mood m = calm;"""
    values = {
        "i": np.int32(-3),
        "f": np.float64(1e-5),
        "b": np.True_,
        "s": 'a "b"',
        "v": np.array([1, -2.5]),
        "m": "wild",
    }
    run = crowdc.run(main("print(i, f == 0.00001, b, s, v, m); finish();", declarations), set=values)
    assert run.printed == '-3 true true a "b" (1 -2.5) wild\n'


PLANNED = 'WALKABLE FILE "plan.wkt"  everywhere REGION (-99 -99) (99 99)'


@pytest.mark.parametrize("scripts", ["site", "site/", "./site/a.vic", Path("site/a.vic")])
def test_geometry_stands_in_for_the_plan_on_disk(scripts):
    write({"site/a.vic": PLANNED, "site/plan.wkt": shapely.box(0, 0, 1, 1).wkt})
    plan = shapely.box(0, 0, 10, 10 / 3).difference(shapely.box(2, 1, 3, 2))
    scene = crowdc.World(crowdc.compile(scripts, files={"plan.wkt": plan})).scene
    assert scene.floor().geometry.equals(plan)
    assert scene.places["everywhere"].area == pytest.approx(plan.area, rel=1e-4)


def test_several_geometries_are_one_plan():
    plan = [
        shapely.box(0, 0, 2, 2),
        shapely.MultiPolygon([shapely.box(1, 0, 4, 1), shapely.box(9, 9, 10, 10)]),
    ]
    assert crowdc.World({"a.vic": PLANNED, "plan.wkt": plan}).scene.floor().geometry.area == 7


def test_a_file_that_nothing_reads_is_an_error():
    write({"site/a.vic": PLANNED, "site/plan.wkt": shapely.box(0, 0, 1, 1).wkt})
    for call in (crowdc.compile, crowdc.check, crowdc.Session, crowdc.run):
        with pytest.raises(
            crowdc.ArgumentError, match=r"no script reads the file 'site/plan.wkt'.*'plan.wkt'"
        ):
            call(["site", "hall"], files={"site/plan.wkt": shapely.box(0, 0, 9, 9)})


def test_a_frame_is_a_table():
    scene = 'TABLE rows FILE "rows.csv"  FOR row IN rows  GROUP g[row] AT (row.x 0)  END'
    world = crowdc.World({"a.vic": scene, "rows.csv": pd.DataFrame({"name": ["a", "b"], "x": [1.5, 4]})})
    assert world.positions[:, 0].tolist() == [1.5, 4]


def test_a_program_needs_its_files_no_more():
    write(
        {
            "site/a.vic": 'IMPORT "parts/b.vic"  IMPORT "shared.hpts"  IMPORT "link.hpts"' + HALL,
            "site/parts/b.vic": 'IMPORT "../shared.hpts"  OBSTACLE FILE "../pillar.wkt"',
            "site/shared.hpts": "GLOBAL integer declared_once;",
            "site/pillar.wkt": shapely.box(2, 2, 3, 3).wkt.encode("utf-16"),
        }
    )
    os.symlink("shared.hpts", "site/link.hpts")
    program = crowdc.compile("site/a.vic", set={"many": 5}, dt=0.05)
    expected = crowdc.run("site/a.vic", set={"many": 5, "width": 2}, dt=0.05).summary.hash
    pickled = pickle.dumps(program)
    shutil.rmtree("site")
    write({"site/a.vic": "nonsense"})
    assert crowdc.run(pickle.loads(pickled), set={"width": 2}).summary.hash == expected


def test_the_scripts_tests():
    scripts = {"a.hpts": 'TEST "holds" {{ assert(true); }}  TEST "fails" {{ print("why"); assert(1 > 2); }}'}
    holds, fails = crowdc.run_tests(scripts)
    assert (holds.name, holds.passed, fails.passed, fails.printed) == ("holds", True, False, "why\n")
    assert fails.error.diagnostics[0].line == 1
    assert [it.name for it in crowdc.run_tests(scripts, only="hold")] == ["holds"]
    with pytest.raises(crowdc.ArgumentError, match="no TEST has 'other'"):
        crowdc.run_tests(scripts, only="other")


def test_an_object_file_has_its_symbol():
    code = crowdc.compile("hall").object_file("x86_64-unknown-linux-gnu", "hall_code")
    assert code.startswith(b"\x7fELF")
    assert b"hall_code" in code


def test_the_plan_is_the_commands():
    write({"hall/hall.vic": HALL + "WALKABLE (10 0) (12 2)"})
    plan = crowdc.plan("hall")
    plan.save("p.svg")
    assert Path("p.svg").read_text() == plan._repr_svg_() == command("plan", "hall").stdout
    assert [(it.floor, round(it.area)) for it in plan.islands] == [(0, 4)]
    assert crowdc.World("hall").plan() == plan


def test_a_plan_can_be_drawn_without_people_who_do_not_fit():
    with pytest.raises(crowdc.ScriptError, match="no-room"):
        crowdc.plan("hall", set={"many": 5000})
    assert "room" in crowdc.plan("hall", set={"many": 5000}, people=False).svg


def test_geometry_as_geojson():
    square = shapely.box(1000, 1000, 1004, 1004)
    world = crowdc.World({"a.vic": 'WALKABLE FILE "a.geojson"', "a.geojson": square})
    assert world.scene.floor().geometry.equals(square)
