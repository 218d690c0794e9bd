"""How a world is to run."""

import math
import operator
from typing import TypedDict

from . import _native
from ._data import Functions
from ._errors import ArgumentError


class Settings(TypedDict, total=False):
    """The keyword arguments of whatever makes a world. The threads, the engine and tracing change no result."""

    seed: int | None
    """The seed of all chance, in place of the scene's `SEED` or 1."""
    functions: Functions | None
    threads: int | None
    """How many threads the world works on. The default is one for each core."""
    interpreted: bool
    """Whether the interpreter runs the scripts, so that no native code is made."""
    tracing: bool
    """Whether the world keeps what happens for `take_events`."""
    isolate_errors: bool
    """Whether a run-time error in an agent's code stops only that agent. `take_stopped` then tells of it."""
    budget_agents: int | None
    """Only this many agents decide in each step, round robin."""
    budget_seconds: float | None
    """Caps the deciding of each step at this time. It makes the results depend on the clock."""


def native_settings(settings: Settings) -> _native.Settings:
    for name in settings.keys() - Settings.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    functions = list((settings.get("functions") or {}).items())
    for signature, function in functions:
        if not callable(function):
            raise TypeError(f"the host function {signature!r} is not callable")
    seed = settings.get("seed")
    return _native.Settings(
        None if seed is None else whole("seed", seed),
        whole("threads", settings.get("threads") or 0),
        bool(settings.get("interpreted")),
        (bool(settings.get("tracing")), bool(settings.get("isolate_errors"))),
        (
            whole("budget_agents", settings.get("budget_agents") or 0),
            seconds("budget_seconds", settings.get("budget_seconds") or 0),
        ),
        functions,
    )


def is_repeatable(settings: Settings) -> bool:
    """Whether the scripts and the settings decide the result, and no function or clock has a say."""
    return not settings.get("functions") and not settings.get("budget_seconds")


def whole(name: str, value: int) -> int:
    """The value, if it is a count or a seed."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"`{name}` must be a whole number, not {value!r}")
    if not 0 <= value < 2**64:
        raise ArgumentError(f"`{name}` must be from 0 to 2**64 - 1, not {value}")
    return operator.index(value)


def seconds(name: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise ArgumentError(f"`{name}` must be a finite number of seconds from 0 up, not {value}")
    return float(value)
