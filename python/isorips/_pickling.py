"""The names under which objects are pickled, which must hold in every later version."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def pickle_under(package: str, *definitions: Any) -> None:
    """Has pickles name a package, and not the file within it that defines a class.

    That holds for the given classes and functions, and for the classes in its `__all__`.
    """
    module = sys.modules[package]
    public = (getattr(module, name) for name in getattr(module, "__all__", ()))
    for definition in (*definitions, *(item for item in public if isinstance(item, type))):
        definition.__module__ = package


def redirect(parent: str, package: str, *former: str) -> None:
    """Lets pickles that name `former` modules of `parent` find their classes in its `package`."""

    def find(name: str) -> Any:
        if name.startswith("__"):  # tools that look through sys.modules must import nothing
            raise AttributeError(name)
        return getattr(import_module(f"{parent}.{package}"), name)

    for name in (f"{parent}.{module}" for module in former):
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["__getattr__"] = find
