"""What Python costs: a step, a study on Dask, and an evacuation beside JuPedSim. Each figure is a ratio of two times.

It needs a release wheel, two idle cores, and a plan for the evacuation:

    pip install '.[dask,shapely]' jupedsim
    python bench/python.py BUW.wkt
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import shapely

import crowdc

EXAMPLES = Path(__file__).parent.parent / "examples"
TARGETS = {"step": 1.05, "dask": 1.15, "evacuation": 0.05}

T = TypeVar("T")
Spot = tuple[float, float]


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def command(*arguments: object) -> tuple[float, list[str]]:
    """The seconds of `crowdc run` from the same wheel, and the hash of each of its runs."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "summary.json")
        line = [sys.executable, "-m", "crowdc", "run", *map(str, arguments), "--summary", str(path)]
        seconds, _ = timed(lambda: subprocess.run(line, check=True, capture_output=True))
        summary = json.loads(path.read_text())
    return seconds, [run["hash"] for run in summary.get("runs", [summary])]


Contender = Callable[[], tuple[float, list[str]]]


def compare(name: str, in_python: Contender, in_command: Contender, repeats: int) -> float:
    """The two take turns, and must end with the same hashes. Returns the median ratio of their times."""
    pairs = []
    for _ in range(repeats):
        (ours, our_hashes), (theirs, their_hashes) = in_python(), in_command()
        if our_hashes != their_hashes:
            sys.exit(f"{name}: Python and the command have not made the same runs")
        pairs.append((ours, theirs))
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratios = [ours / theirs for ours, theirs in pairs]
    listed = ", ".join(f"{ratio:.3f}" for ratio in ratios)
    print(f"  {name}: Python {ours:.3f} s, the command {theirs:.3f} s; ratios {listed}")
    return statistics.median(ratios)


def step(options: argparse.Namespace) -> float:
    """The worse of the ratios on one thread and on two."""
    scene, steps = EXAMPLES / options.example, options.steps
    print(f"{steps} steps of {options.example} with all positions read, against `crowdc run`")

    def in_python(threads: int) -> tuple[float, list[str]]:
        world = crowdc.World(scene, threads=threads)
        _ = world.positions
        began = time.perf_counter()
        for _ in range(steps):
            world.step()
            _ = world.positions
        return time.perf_counter() - began, [world.hash]

    def in_command(threads: int) -> tuple[float, list[str]]:
        loading, _ = command(scene, "--threads", threads, "--steps", 0)
        whole, hashes = command(scene, "--threads", threads, "--steps", steps)
        return whole - loading, hashes

    return max(
        compare(f"threads={count}", partial(in_python, count), partial(in_command, count), options.repeats)
        for count in (1, 2)
    )


def dask(options: argparse.Namespace) -> float:
    """Both sides compile the scripts, make the runs and write the report. The cluster has started before."""
    from distributed import Client, LocalCluster

    scene, seeds = EXAMPLES / options.example, range(1, options.runs + 1)
    steps, each = 5, 0.0
    while each < options.run_seconds:
        steps = math.ceil(steps * 1.5)
        each, run = timed(partial(crowdc.run, scene, steps=steps, threads=1, keep=["report"], progress=False))
        if run.summary.steps < steps:
            sys.exit(f"no run of {options.example} takes {options.run_seconds} s")
    print(f"{len(seeds)} runs of {each:.2f} s on two Dask workers, against the command on two cores")

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.html")

        def hashes() -> list[str]:
            study = crowdc.study(scene, seeds=seeds, steps=steps, executor=client, progress=False)
            study.report(report)
            return list(study.runs["hash"])

        flags = ["--seeds", f"1..{len(seeds)}", "--steps", steps, "--threads", 2, "--report", report]
        return compare("the study", partial(timed, hashes), partial(command, scene, *flags), options.repeats)


def evacuation(options: argparse.Namespace) -> float:
    """The same people start at the same spots and head for the same exits. Both times include the set-up."""
    import jupedsim

    plan = largest(shapely.from_wkt(options.plan.read_text()))
    # The exits are the four outermost spots that have room for one.
    inner = shapely.get_coordinates(largest(plan.buffer(-0.75)))
    spots = [inner[(inner @ direction).argmax()] for direction in ((1, 1), (1, -1), (-1, 1), (-1, -1))]
    exits = {f"exit_{i}": shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5) for i, (x, y) in enumerate(spots)}
    starts = jupedsim.distribute_by_number(
        polygon=plan,
        number_of_agents=options.people,
        distance_to_agents=0.45,
        distance_to_polygon=0.25,
        seed=1,
    )
    print(f"{len(starts)} people leave {options.plan.name}, against JuPedSim {jupedsim.__version__}")

    scene = 'WALKABLE FILE "a.wkt"\n'
    for name, box in exits.items():
        scene += "{} REGION ({} {}) ({} {}) TAG exits\n".format(name, *box.bounds)
    scene += f"GROUP people AT {' '.join(f'({x} {y})' for x, y in starts)} GOES TO ANY exits LEAVES"
    evacuate = partial(crowdc.run, {"a.vic": scene, "a.wkt": plan}, threads=1, progress=False)
    times, runs = zip(*(timed(evacuate) for _ in range(options.repeats)), strict=True)
    ours, summary = statistics.median(times), runs[0].summary
    print(
        f"  crowdc on one thread: {ours:.3f} s; {summary.left} left in {summary.time:.0f} simulated seconds"
    )
    if summary.left < len(starts):
        sys.exit("not everyone has left, so the times cannot be compared")
    return ours / in_jupedsim(plan, exits, starts, list(runs[0].people["exit"]))


def largest(geometry: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(shapely.get_parts(geometry)), key=lambda part: part.area)


def in_jupedsim(
    plan: shapely.Polygon, exits: dict[str, shapely.Polygon], starts: Sequence[Spot], chosen: Sequence[str]
) -> float:
    """The seconds of its default model and step. People who jam for good do not count against it."""
    import jupedsim

    began = time.perf_counter()
    simulation = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=plan)
    stages = {name: simulation.add_exit_stage(box) for name, box in exits.items()}
    journeys = {
        name: simulation.add_journey(jupedsim.JourneyDescription([it])) for name, it in stages.items()
    }
    for start, name in zip(starts, chosen, strict=True):
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=start, journey_id=journeys[name], stage_id=stages[name], desired_speed=1.34
            )
        )
    remaining, last_exit, seconds = len(starts), 0.0, math.nan
    while remaining and simulation.elapsed_time() < last_exit + 60:
        simulation.iterate(10)
        if simulation.agent_count() < remaining:
            remaining, last_exit = simulation.agent_count(), simulation.elapsed_time()
            seconds = time.perf_counter() - began
    print(f"  JuPedSim: {seconds:.3f} s; {len(starts) - remaining} left in {last_exit:.0f} simulated seconds")
    return seconds


def main() -> int:
    parts = {part.__name__: part for part in (step, dask, evacuation)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("plan", type=Path, nargs="?", help="the .wkt file of the evacuation")
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--people", type=int, default=500, help="in the evacuation")
    parser.add_argument("--example", default="station", help="the scene of the step and of the study")
    parser.add_argument("--steps", type=int, default=900)
    parser.add_argument("--runs", type=int, default=12, help="in the study")
    parser.add_argument("--run-seconds", type=float, default=1, help="how long each of those takes at least")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    names = [options.only] if options.only else list(parts)
    if "evacuation" in names and not (options.plan and options.plan.is_file()):
        parser.error("the evacuation needs a plan that exists")
    warnings.simplefilter("ignore", crowdc.ScriptWarning)

    ratios = {name: parts[name](options) for name in names}
    print()
    for name, ratio in ratios.items():
        print(
            f"{name:<11} {ratio:.3f}  target {TARGETS[name]}: {'met' if ratio <= TARGETS[name] else 'MISSED'}"
        )
    return 0 if all(ratio <= TARGETS[name] for name, ratio in ratios.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
