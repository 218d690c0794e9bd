"""The command that the wheel holds."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from conftest import COMMAND, command, main, write

import crowdc


def test_it_is_installed_with_its_examples():
    installed = Path(sysconfig.get_path("scripts"), "crowdc")
    assert subprocess.check_output([installed, "--version"], text=True) == f"crowdc {crowdc.__version__}\n"
    assert command("new", "demo", "--example", "lift").returncode == 0
    assert command("run", "demo", "--steps", 5).returncode == 0
    assert "Usage: crowdc run" in command("run", "--help").stdout


def test_it_imports_no_heavy_package():
    code = "import sys, crowdc.__main__; print({'numpy', 'pandas', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("code", "flags", "status", "stdout"),
    [
        ('print("hi"); finish();', [], 0, "hi\n"),
        ("nonsense();", [], 1, ""),
        ("finish();", ["--nonsense"], 2, ""),
        ('print("before"); assert(false);', [], 3, "before\n"),
    ],
)
def test_exit_statuses(code, flags, status, stdout):
    write(main(code))
    done = command("run", "a.hpts", *flags)
    assert (done.returncode, done.stdout) == (status, stdout)
    assert "Traceback" not in done.stderr


def test_the_shell_reads_its_input():
    done = command("repl", "hall", input=":step 3\npopulation() + 30\n")
    assert done.returncode == 0
    assert "42" in done.stdout


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 143)])
def test_a_signal_ends_a_run_with_its_outputs_whole(number, status):
    write(main('if (time() < 100000) print("running");'))
    arguments = [*COMMAND, "run", "a.hpts", "--duration", "1e12", "--summary", "s.json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "running\n"
        process.send_signal(number)
        _, stderr = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in stderr) == (status, False)
    assert json.loads(Path("s.json").read_text())["ended"] == "interrupted"


def test_ctrl_c_ends_a_command_that_has_no_handler():
    with subprocess.Popen([*COMMAND, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        request = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
        process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
        process.stdin.flush()
        assert process.stdout.readline().startswith(b"Content-Length")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def test_prints_do_not_land_in_an_output_when_stdout_is_closed():
    write(main('print("stray"); finish();'))
    subprocess.run(
        [*COMMAND, "run", "a.hpts", "--trajectory", "t.txt"], preexec_fn=lambda: os.close(1), check=True
    )
    assert Path("t.txt").read_text().startswith("# framerate")
    assert "stray" not in Path("t.txt").read_text()
