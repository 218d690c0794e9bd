import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

HALL = """
CONST width 1.0  CONST many 12
WALKABLE (0 0) (6 6)  WALKABLE (6 0) (8 width)
room REGION (0 0) (5 6)  out REGION (7.5 0) (8 3)
GROUP guests SIZE many IN room GOES TO out LEAVES
"""

ENDLESS = {"a.hpts": "SMACHINE Main; { INITIAL s; STATES { s; {{ uniform(0, 1); }} } }"}

# A background job ignores Ctrl-C, and would hand that on to the processes that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has a folder of its own, with the project `hall` in it."""
    monkeypatch.chdir(tmp_path)
    write({"hall/hall.vic": HALL})
    return tmp_path


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def main(code, declarations=""):
    """Scripts whose one machine runs the code in each step."""
    return {"a.hpts": f"{declarations} SMACHINE Main; {{ INITIAL s; STATES {{ s; {{{{ {code} }}}} }} }}"}


COMMAND = [sys.executable, "-m", "crowdc"]


def command(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )


def summary_of_command(*arguments):
    done = command("run", *arguments, "--summary", "summary.json")
    assert done.returncode == 0, done.stderr
    return json.loads(Path("summary.json").read_text())


def python(code):
    """Starts a script, whose stdout the test reads."""
    Path("script.py").write_text(code)
    return subprocess.Popen([sys.executable, "-u", "script.py"], stdout=subprocess.PIPE, text=True)
