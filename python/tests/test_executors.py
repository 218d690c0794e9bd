"""Studies on process pools and on a local Dask cluster, whose workers get killed."""

import multiprocessing
import os
import shutil
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from conftest import ENDLESS, HALL, command, write
from distributed import Client, LocalCluster

import crowdc

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")

STUDY = {"seeds": range(1, 5), "sweep": {"width": [1, 2]}}
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "worker_dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(autouse=True)
def plan():
    """The scripts call `begun()` once in each run."""
    announcer = """EXTERN FUNCTION void begun(float width);
        SMACHINE Main; { INITIAL s; FINAL s; STATES { s; ENTRY {{ begun(width); record("throw", uniform(0, 1)); }} } }"""
    write({"site/a.vic": HALL + 'OBSTACLE FILE "pillar.wkt"  SCENARIO Main', "site/a.hpts": announcer})
    write({"site/pillar.wkt": "POLYGON ((2 2, 3 2, 3 3, 2 2))"})


class Killer:
    """Kills its process in the first runs of the second option. A file for each kill counts them among the workers."""

    def __init__(self, kills):
        self.marks = [Path(f"kill{number}").absolute() for number in range(kills)]

    def __call__(self, width):
        for mark in self.marks if width == 2 else []:
            try:
                mark.touch(exist_ok=False)
            except FileExistsError:
                continue
            os.kill(os.getpid(), signal.SIGKILL)


def study(executor=None, begun=abs, **arguments):
    return crowdc.study(
        "site", **STUDY | arguments, executor=executor, functions={"void begun(float)": begun}
    )


def assert_same_bits(ours, theirs):
    pd.testing.assert_frame_equal(ours.runs, theirs.runs, check_exact=True)
    ours.report("ours.html")
    theirs.report("theirs.html")
    assert Path("ours.html").read_text() == Path("theirs.html").read_text()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Its workers are in another folder, so they can read no script."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("workers"))
        with (
            LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
            Client(cluster) as client,
        ):
            yield client


def test_dask_gives_the_same_bits(client):
    assert_same_bits(study(client), study())
    assert_same_bits(study(client.get_executor()), study(threads=1))


def test_dask_makes_a_lost_workers_runs_again(client):
    assert_same_bits(study(client, Killer(1)), study())
    assert Path("kill0").exists()


def test_dask_names_a_failed_run(client):
    with pytest.raises(
        crowdc.StudyError, match=r"(?s)width=2 and seed 1 has failed.*ZeroDivisionError"
    ) as caught:
        study(client, lambda width: 1 / (width - 2))
    assert (len(caught.value.study.runs), caught.value.diagnostics[0].file) == (4, "site/a.hpts")


def test_a_client_that_closes_ends_the_study():
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        Client(cluster) as client,
    ):
        threading.Timer(1, client.close).start()
        with pytest.raises(crowdc.StudyError, match="seed 1 has failed"):
            crowdc.study(ENDLESS, seeds=[1, 2], executor=client)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_process_pool_that_breaks_is_replaced(method):
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert_same_bits(study(pool, Killer(3)), study())
    assert Path("kill2").exists()


def test_a_run_that_always_kills_its_worker_is_named():
    with (
        ProcessPoolExecutor(2) as pool,
        pytest.raises(crowdc.StudyError, match="width=2 and seed 1 has failed") as caught,
    ):
        study(pool, Killer(99))
    assert len(caught.value.study.runs) == 4


def test_the_files_are_those_of_when_the_study_began():
    expected = study()
    assert_same_bits(study(begun=lambda _: shutil.rmtree("site", ignore_errors=True), threads=1), expected)


def test_a_worker_with_another_build_is_refused(monkeypatch):
    monkeypatch.setattr(crowdc._native, "FINGERPRINT", "another build")
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with pool, pytest.raises(crowdc.StudyError, match="another build of crowdc"):
        study(pool)


def test_a_drawing_and_a_table_travel_to_the_workers(client):
    assert command("new", "office", "--example", "office").returncode == 0
    scene = Path("office/office.vic").read_text()
    visitors = (
        'TABLE rows FILE "rows.csv"  FOR row IN rows  GROUP visitors[row] SIZE row.many RUNS Evacuee  END'
    )
    write({"office/office.vic": scene + visitors, "office/rows.csv": "name,many\nearly,3\n".encode("utf-16")})
    arguments = {"seeds": [1, 2], "set": {"staff": 10}, "steps": 20}
    remote = crowdc.study("office", **arguments, executor=client)
    assert remote.runs["spawned"].tolist() == [13, 13]
    assert_same_bits(remote, crowdc.study("office", **arguments))
