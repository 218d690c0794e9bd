"""Runs the scenes of this folder in crowdc and their like in SUMO, and prints the table of docs/validation.md.

pip install eclipse-sumo==1.28.0
python validation/traffic/beside_sumo.py target/release/crowdc
"""

import csv
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).parent
SEEDS = range(1, 6)
TOLERANCE = 0.15
# crowdc's usual car and its drivers' spread of speeds. SUMO's drivers dawdle, which on average takes a
# quarter off `accel`, so that is a third above crowdc's 2.3 m/s².
CAR = (
    '<vType id="car" length="4.5" minGap="2.5" accel="3.07" decel="3.5" tau="1.1"'
    ' speedFactor="normc(1,0.08,0.8,1.2)"/>'
)
DEPARTURE = 'type="car" departSpeed="max"'
SIGNALS = ["--tls.green.time=30", "--tls.yellow.time=3", "--tls.allred.time=2", "--tls.left-green.time=0"]
# As at crowdc's junctions, the stop lines are 13 m from the middle.
JUNCTIONS = "--default.junctions.radius=10"

Node = tuple[int, int]


def call(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, capture_output=True)


def name(*nodes: Node) -> str:
    return "to".join(f"x{x}y{y}" for x, y in nodes)


def sumo(edges: list[tuple[Node, Node]], signals: Iterable[Node], demand: str, end: int, seed: int) -> Path:
    """Gives the folder of the run. `loop` counts on the last edge, and `trips` has each journey."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    kinds = dict.fromkeys((node for edge in edges for node in edge), "priority")
    kinds |= dict.fromkeys(signals, "traffic_light")
    nodes = [f'<node id="{name(it)}" x="{it[0]}" y="{it[1]}" type="{kind}"/>' for it, kind in kinds.items()]
    links = [f'<edge id="{name(a, b)}" from="{name(a)}" to="{name(b)}" speed="13.89"/>' for a, b in edges]
    loop = f'<inductionLoop id="loop" lane="{name(*edges[-1])}_0" pos="30" period="10" file="loop"/>'
    files = {"nodes": nodes, "edges": links, "routes": [CAR, demand], "additional": [loop]}
    for tag, parts in files.items():
        (folder / tag).write_text(f"<{tag}>{''.join(parts)}</{tag}>")
    net = folder / "net.xml"
    plan = ["-n", folder / "nodes", "-e", folder / "edges"]
    call("netconvert", *plan, "-o", net, "--no-turnarounds", JUNCTIONS, *SIGNALS)
    inputs = ["-n", net, "-r", folder / "routes", "-a", folder / "additional"]
    options = ["--step-length=0.1", f"--end={end}", f"--seed={seed}", "--max-depart-delay=2"]
    call("sumo", *inputs, *options, "--tripinfo-output", folder / "trips", "--time-to-teleport=-1")
    return folder


def sumo_count(edges: list[tuple[Node, Node]], signals: list[Node], span: range, seed: int) -> float:
    """The cars that pass in that span, of a stream from the last edge but one."""
    way = f'from="{name(*edges[-2])}" to="{name(*edges[-1])}"'
    demand = f'<flow id="cars" {way} period="1" end="{span.stop}" type="car" departSpeed="desired"/>'
    intervals = ElementTree.parse(sumo(edges, signals, demand, span.stop, seed) / "loop").getroot()
    return sum(int(it.attrib["nVehContrib"]) for it in intervals if float(it.attrib["begin"]) >= span.start)


def sumo_journey(flow: float, seed: int) -> float:
    inner = [200, 400, 600]
    rows = [((x, y), (x + 200, y)) for y in inner for x in range(0, 800, 200)]
    roads = rows + [(a[::-1], b[::-1]) for a, b in rows]
    edges = roads + [(b, a) for a, b in roads]
    entries = [(a, b) for a, b in edges if {0, 800} & set(a)]
    draws, time = random.Random(seed), 0.0
    trips: list[str] = []
    while (time := time + draws.expovariate(flow)) < 1500:
        first, last = draws.sample(entries, 2)
        way = f'from="{name(*first)}" to="{name(*last[::-1])}"'
        trips.append(f'<trip id="{len(trips)}" depart="{time:.1f}" {way} {DEPARTURE}/>')
    folder = sumo(edges, [(x, y) for x in inner for y in inner], "".join(trips), 2000, seed)
    journeys = ElementTree.parse(folder / "trips").getroot()
    return statistics.mean(float(it.attrib["duration"]) for it in journeys)


def own_count(scene: str, x: int, span: range, seed: int) -> float:
    path = Path(SCRATCH.name, "loop.csv")
    call(sys.argv[1], "run", HERE / scene, "--seed", seed, "--measure", f"vehicles:({x} -5) ({x} 5)={path}")
    rows = csv.DictReader(path.read_text().splitlines())
    return sum(int(row["entered"]) for row in rows if float(row["time"]) > span.start)


def own_journey(flow: float, seed: int) -> float:
    path = Path(SCRATCH.name, "summary.json")
    call(sys.argv[1], "run", HERE / "grid.vic", "--seed", seed, "--set", f"flow={flow}", "--summary", path)
    return float(json.loads(path.read_text())["records"]["journey"]["mean"])


def row(figure: str, own: Callable[[int], float], theirs: Callable[[int], float], unit: float = 1) -> bool:
    ours, sumos = (unit * statistics.mean(map(run, SEEDS)) for run in (own, theirs))
    print(f"| {figure} | {ours:,.1f} | {sumos:,.1f} | {ours / sumos - 1:+.1%} |", flush=True)
    return abs(ours / sumos - 1) <= TOLERANCE


def main() -> bool:
    lane = [((0, 0), (770, 0)), ((770, 0), (1000, 0))]
    arms = [((0, -200), (0, 0)), ((0, 0), (0, 200)), ((-400, 0), (0, 0)), ((0, 0), (200, 0))]
    steady, cycles = range(180, 900), range(140, 980)
    results = [
        row(
            "A lane's capacity, cars an hour",
            partial(own_count, "capacity.vic", 800, steady),
            partial(sumo_count, lane, [], steady),
            3600 / len(steady),
        ),
        row(
            "Discharge at a signal, cars in 30 s of green",
            partial(own_count, "discharge.vic", 40, cycles),
            partial(sumo_count, arms, [(0, 0)], cycles),
            70 / len(cycles),
        ),
    ]
    for flow in (0.1, 0.4, 0.8):
        figure = f"Mean journey over the grid at {flow * 3600:,.0f} cars an hour, s"
        results.append(row(figure, partial(own_journey, flow), partial(sumo_journey, flow)))
    return all(results)


SCRATCH = tempfile.TemporaryDirectory()
if __name__ == "__main__":
    sys.exit(not main())
