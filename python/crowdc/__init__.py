"""A compiler and real-time runtime for crowd behaviour.

    run = crowdc.run("doors", seed=3)                   # one run: .summary, .people, .trajectory, .report(path)
    study = crowdc.study("doors", seeds=range(1, 31), sweep={"doors": [1, 2]})
    world = crowdc.World(crowdc.compile("doors"))       # your own loop: .step(), .positions

Lengths are in metres and times in seconds.
"""

# NumPy and pandas are imported where they are used, so that the command and a study's workers start quickly.

from ._data import (
    Agent,
    AgentId,
    BodyState,
    Change,
    Event,
    Fleet,
    Footprint,
    Group,
    Hand,
    Object,
    Part,
    Player,
    RunningMachine,
    Statistics,
    Summary,
    Trouble,
)
from ._errors import (
    ArgumentError,
    Diagnostic,
    Error,
    ExternError,
    Label,
    NoAgentError,
    NoNameError,
    OutputError,
    RefusedError,
    RunError,
    ScriptError,
    ScriptWarning,
    Stopped,
    StudyError,
    UnfinishedWarning,
)
from ._interpolator import Interpolator
from ._level import LevelChange, Loss, Preparation
from ._native import VERSION
from ._plan import Island, Plan, plan
from ._program import Program, TestResult, check, compile, run_tests
from ._results import Study
from ._run import Run, run
from ._scene import Floor, Machine, Place, Polygon, Scene, Stairs
from ._session import Session
from ._settings import Settings
from ._study import study
from ._world import World

__version__ = VERSION

__all__ = [
    "Agent",
    "AgentId",
    "ArgumentError",
    "BodyState",
    "Change",
    "Diagnostic",
    "Error",
    "Event",
    "ExternError",
    "Fleet",
    "Floor",
    "Footprint",
    "Group",
    "Hand",
    "Interpolator",
    "Island",
    "Label",
    "LevelChange",
    "Loss",
    "Machine",
    "NoAgentError",
    "NoNameError",
    "Object",
    "OutputError",
    "Part",
    "Place",
    "Plan",
    "Player",
    "Polygon",
    "Preparation",
    "Program",
    "RefusedError",
    "Run",
    "RunError",
    "RunningMachine",
    "Scene",
    "ScriptError",
    "ScriptWarning",
    "Session",
    "Settings",
    "Stairs",
    "Statistics",
    "Stopped",
    "Study",
    "StudyError",
    "Summary",
    "TestResult",
    "Trouble",
    "UnfinishedWarning",
    "World",
    "check",
    "compile",
    "plan",
    "run",
    "run_tests",
    "study",
]
