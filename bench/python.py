"""What Python costs: a step, a study on Dask, and an evacuation beside JuPedSim. Each figure is a ratio of two times.

It needs a release wheel, `dask[distributed]` and, for the evacuation, `jupedsim`:

    pip install '.[dask]' jupedsim
    python bench/python.py --plan BUW.wkt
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
from pathlib import Path

import crowdc

EXAMPLES = Path(__file__).parent.parent / "examples"


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*arguments):
    """The seconds of `crowdc run`, from the same wheel."""
    line = [sys.executable, "-m", "crowdc", "run", *map(str, arguments)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def verdict(ratio, target):
    print(f"  ratio {ratio:.3f}; the target is at most {target}: {'met' if ratio <= target else 'MISSED'}")
    return ratio <= target


def step(options):
    scene, steps = EXAMPLES / options.example, options.steps
    print(f"A step of {options.example} with all positions read, over one of `crowdc run`, in {steps} steps")

    def in_python(threads):
        world = crowdc.World(scene, threads=threads)
        _ = world.positions
        began = time.perf_counter()
        for _ in range(steps):
            world.step()
            _ = world.positions
        return time.perf_counter() - began

    def in_command(threads):
        whole, loading = (command(scene, "--threads", threads, "--steps", count) for count in (steps, 0))
        return whole - loading

    ratios = []
    for threads in (1, 2):
        pairs = [(in_python(threads), in_command(threads)) for _ in range(options.repeats)]
        ours, theirs = (statistics.median(times) / steps * 1e3 for times in zip(*pairs, strict=True))
        ratios.append(statistics.median(ours / theirs for ours, theirs in pairs))
        print(
            f"  threads {threads}: Python {ours:.3f} ms, the command {theirs:.3f} ms, ratio {ratios[-1]:.3f}"
        )
    return verdict(max(ratios), 1.05)


def dask(options):
    from distributed import Client, LocalCluster

    scene, seeds = EXAMPLES / options.example, range(1, options.runs + 1)
    steps = 10
    while (
        each := seconds(lambda n=steps: crowdc.run(scene, steps=n, threads=1, keep=()))
    ) < options.run_seconds:
        steps = math.ceil(steps * 1.3)
        if steps > 100_000:
            sys.exit(f"no run of {options.example} takes {options.run_seconds} s")
    print(f"{len(seeds)} runs of {each:.2f} s on two Dask workers, over the command on two cores")

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as folder:
        summary, pairs = Path(folder, "study.json"), []
        for _ in range(options.repeats):
            began = time.perf_counter()
            study = crowdc.study(scene, seeds=seeds, steps=steps, executor=client, progress=False)
            ours = time.perf_counter() - began
            flags = ["--seeds", f"1..{len(seeds)}", "--steps", steps, "--threads", 2, "--summary", summary]
            pairs.append((ours, command(scene, *flags)))
            assert list(study.runs["hash"]) == [
                run["hash"] for run in json.loads(summary.read_text())["runs"]
            ]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"  Dask {ours:.2f} s, the command {theirs:.2f} s, with the same hashes")
    return verdict(statistics.median(ours / theirs for ours, theirs in pairs), 1.15)


def evacuation(options):
    """Both start the same people at the same spots, and each person heads for the same exit in both."""
    import jupedsim as jps
    import shapely

    whole = (
        crowdc.World({"a.vic": 'WALKABLE FILE "a.wkt"', "a.wkt": options.plan.read_bytes()})
        .scene.floor()
        .geometry
    )
    plan = max(shapely.get_parts(whole), key=lambda part: part.area)
    # The exits are the four outermost spots that have room for one.
    inner = shapely.get_coordinates(max(shapely.get_parts(plan.buffer(-0.75)), key=lambda part: part.area))
    spots = [inner[(inner @ direction).argmax()] for direction in ((1, 1), (1, -1), (-1, 1), (-1, -1))]
    exits = {f"exit_{i}": shapely.box(*spot - 0.5, *spot + 0.5) for i, spot in enumerate(spots)}
    count = options.people or round(plan.area / 2)
    starts = jps.distribute_by_number(
        polygon=plan, number_of_agents=count, distance_to_agents=0.45, distance_to_polygon=0.25, seed=1
    )
    print(
        f"An evacuation of {count} people from {options.plan.name}, over JuPedSim {jps.__version__}'s default model"
    )

    scene = 'WALKABLE FILE "a.wkt"\n'
    for name, box in exits.items():
        scene += "{} REGION ({} {}) ({} {}) TAG exits\n".format(name, *box.bounds)
    scene += f"GROUP people AT {' '.join(f'({x} {y})' for x, y in starts)} GOES TO ANY exits LEAVES"
    files, runs = {"a.vic": scene, "a.wkt": plan}, []
    ours = statistics.median(
        seconds(lambda: runs.append(crowdc.run(files, threads=1, progress=False)))
        for _ in range(options.repeats)
    )
    summary = runs[0].summary
    print(f"  crowdc on one thread {ours:.3f} s: {summary.left} left in {summary.time:.0f} simulated seconds")
    if summary.left < count:
        sys.exit("not everyone has left, so the times cannot be compared")
    chosen = list(runs[0].people.sort_values("id")["exit"])

    began = time.perf_counter()
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=plan)
    stages = {name: simulation.add_exit_stage(box) for name, box in exits.items()}
    journeys = {
        name: simulation.add_journey(jps.JourneyDescription([stage])) for name, stage in stages.items()
    }
    for start, name in zip(starts, chosen, strict=True):
        parameters = {"journey_id": journeys[name], "stage_id": stages[name], "desired_speed": 1.34}
        simulation.add_agent(jps.CollisionFreeSpeedModelAgentParameters(position=start, **parameters))
    # People who jam for good must not count against it, so its clock stops when the last one has left.
    remaining, ended, theirs = count, 0, 0
    while remaining and simulation.elapsed_time() < ended + 60:
        simulation.iterate(10)
        if simulation.agent_count() < remaining:
            remaining, ended, theirs = (
                simulation.agent_count(),
                simulation.elapsed_time(),
                time.perf_counter() - began,
            )
    print(f"  JuPedSim {theirs:.3f} s: {count - remaining} left in {ended:.0f} simulated seconds")
    return verdict(ours / theirs, 0.05)


def main():
    parts = {part.__name__: part for part in (step, dask, evacuation)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument(
        "--plan", type=Path, help="the .wkt file of the evacuation, which is left out without it"
    )
    parser.add_argument("--people", type=int, help="in the evacuation (default: one for each 2 m²)")
    parser.add_argument("--example", default="station", help="the scene of the step and of the study")
    parser.add_argument("--steps", type=int, default=900)
    parser.add_argument("--runs", type=int, default=12, help="in the study")
    parser.add_argument("--run-seconds", type=float, default=1, help="how long each of those takes at least")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.only == "evacuation" and not options.plan:
        parser.error("the evacuation needs a --plan")
    warnings.simplefilter("ignore", crowdc.ScriptWarning)
    names = (
        [options.only] if options.only else [name for name in parts if options.plan or name != "evacuation"]
    )
    met = [parts[name](options) for name in names]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
