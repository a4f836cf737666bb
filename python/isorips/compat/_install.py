"""Makes `import ripser` give the drop-in."""

import sys
import warnings
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

_NAMES = ["Rips", "ripser", "lower_star_img", "correlation_to_distance"]


def install() -> None:
    """From now on `import ripser` gives ours, in this process, whether or not it is installed.

    Call it before importing the libraries that use ripser.py.
    """
    from isorips import compat

    if (present := sys.modules.get("ripser")) is not None:
        if getattr(present, "ripser", None) is compat.ripser:
            return
        warnings.warn(
            "ripser.py was imported before isorips.compat.install(), and the modules that hold it "
            "will keep using it; call install() before importing them",
            stacklevel=2,
        )
    for name, is_package in (("ripser", True), ("ripser.ripser", False)):
        module = module_from_spec(ModuleSpec(name, None, origin=__name__, is_package=is_package))
        vars(module).update({key: getattr(compat, key) for key in [*_NAMES, "get_greedy_perm"]})
        vars(module).update(__version__="0.7.1", __all__=[*_NAMES, "__version__"])
        sys.modules[name] = module
