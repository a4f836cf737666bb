"""Optional dependencies."""

from importlib import import_module
from typing import Any


class MissingExtra(ModuleNotFoundError):
    """A feature needs a package that is not installed."""


def require(module: str, extra: str) -> Any:
    """The module, or an error that names the extra which brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise  # it is installed, but something that it needs is not
        raise MissingExtra(
            f"{error.name} is not installed; it comes with the extra isorips[{extra}]",
            name=error.name,
        ) from None
