"""The manual's examples and the notebook, each in a folder far from the checkout."""

import re
import shlex
from pathlib import Path

import nbformat
from conftest import command
from nbclient import NotebookClient

PROJECT = Path(__file__).parents[2]


def test_the_manuals_examples_run():
    page = (PROJECT / "docs/python.md").read_text()
    for line in re.findall(r"^crowdc (new .*)", page, re.MULTILINE):
        assert command(*shlex.split(line)).returncode == 0
    blocks = list(re.finditer(r"```python\n(.*?)```", page, re.DOTALL))
    assert len(blocks) >= 7
    names = {}
    for block in blocks:
        # With the blank lines, a traceback gives the line of the page.
        code = "\n" * page.count("\n", 0, block.start(1)) + block[1]
        exec(compile(code, PROJECT / "docs/python.md", "exec"), names)


def test_the_notebook_takes_a_drawing_to_a_report(folder):
    notebook = nbformat.read(PROJECT / "python/evacuation.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()

    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output]
    assert any("west_exit" in data.get("image/svg+xml", "").lower() for data in shown)
    assert any(data.get("text/html", "").startswith("<iframe") for data in shown)
    assert any("image/png" in data for data in shown)
    report = Path("office.html").read_text().lower()
    assert all(words in report for words in ("exits_open=1", "east_exit", "<svg"))
