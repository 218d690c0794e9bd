"""Threads, Ctrl-C and multiprocessing."""

import multiprocessing
import signal
import threading
import time

import pytest
from conftest import ENDLESS, python

import crowdc


def test_other_threads_run_during_a_step():
    world = crowdc.World({"a.hpts": "SMACHINE Main; { INITIAL s; STATES { s; {{ uniform(0, 1); }} } }"})
    found_busy = threading.Event()

    def step():
        while not found_busy.is_set():
            world.step(1000)

    # A call that only reads keeps the GIL, so it can meet a step only if the step has let the GIL go.
    stepper = threading.Thread(target=step)
    stepper.start()
    try:
        with pytest.raises(crowdc.RefusedError, match="in the middle of a call"):
            for _ in range(60_000):
                assert world.population == 0
                time.sleep(0.001)
    finally:
        found_busy.set()
        stepper.join()


@pytest.mark.parametrize(
    "call",
    [
        "crowdc.World(scripts).step(10**15)",
        "crowdc.Session(scripts).step(10**15)",
        "crowdc.run(scripts, duration=1e14)",
        "crowdc.run_tests({'a.hpts': 'TEST \"t\" {{ while (true) wait(1); }}'}, duration=1e14)",
        "crowdc.study(scripts, seeds=range(9), duration=1e14)",
    ],
)
def test_ctrl_c_raises_keyboard_interrupt(call):
    script = f"""
import crowdc
scripts = {ENDLESS!r}
try:
    print("ready")
    {call}
except KeyboardInterrupt:
    print("stopped", crowdc.run("hall").summary.left)
"""
    with python(script) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "stopped 12\n"
        finally:
            process.kill()


def step_on(world, results):
    world.step(10)
    try:
        crowdc.compile({"a.vic": "GROUP g IN hall"})
    except crowdc.Error as error:
        results.put((world.hash, crowdc.run("hall"), crowdc.study("hall", seeds=[1]), error))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_goes_on_with_a_world(method):
    world = crowdc.World("hall")
    world.step(10)
    context = multiprocessing.get_context(method)
    results = context.Queue()
    child = context.Process(target=step_on, args=(world, results), daemon=True)
    child.start()
    childs_hash, run, study, error = results.get(timeout=120)
    child.join()
    world.step(10)
    assert (child.exitcode, childs_hash, error.diagnostics[0].code) == (0, world.hash, "unknown-place")
    assert run.summary.hash == study.runs["hash"][0] == crowdc.run("hall").summary.hash
