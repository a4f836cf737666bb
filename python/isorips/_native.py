"""Chooses the build of the C++ core that suits this processor."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING


def instruction_sets() -> list[str]:
    """The builds that this processor can run, fastest last."""
    built = [name for name in ("baseline", "x86_64_v3") if find_spec(f"isorips._core_{name}")]
    if len(built) > 1 and not import_module("isorips._core_baseline").cpu_has_x86_64_v3():
        return ["baseline"]
    return built


def load(name: str | None) -> ModuleType:
    """The named build, or the fastest one."""
    known = instruction_sets()
    if name and name not in known:
        raise ValueError(f"ISORIPS_ISA is {name!r}, but this machine runs only {known}")
    return import_module(f"isorips._core_{name or known[-1]}")


# Callers write `_native.core.f(...)`, so that tests can put each build here in turn.
if TYPE_CHECKING:
    from isorips import _core_baseline

    core = _core_baseline
else:
    core = load(os.environ.get("ISORIPS_ISA"))
