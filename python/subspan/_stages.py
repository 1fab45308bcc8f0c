"""Turns the estimator's `representation` and `affinity` parameters into stages."""

from types import ModuleType
from typing import Any

from sklearn.base import clone

from subspan import affinity, representation
from subspan.affinity import SSM, Affinity
from subspan.representation import LSR, Representation


def make_representation(choice: Any) -> Any:
    """A fresh representation from a name or an object with `fit`."""
    if isinstance(choice, str) and choice == "auto":
        return LSR(lam=3.0)
    return _make("representation", choice, representation, "fit")


def make_affinity(choice: Any, first_stage: Any) -> Any:
    """A fresh affinity from a name or an object with `build`."""
    if isinstance(choice, str) and choice == "auto":
        return getattr(first_stage, "default_affinity", SSM)()
    return _make("affinity", choice, affinity, "build")


def _make(parameter: str, choice: Any, module: ModuleType, method: str) -> Any:
    classes = {name.lower(): getattr(module, name) for name in module.__all__}
    classes = {name: cls for name, cls in classes.items() if cls not in (Representation, Affinity)}
    if isinstance(choice, str) and choice in classes:
        return classes[choice]()
    if isinstance(choice, type) or not callable(getattr(choice, method, None)):
        raise ValueError(
            f"{parameter} must be 'auto', one of {sorted(classes)} or an instance with a "
            f"{method} method, not {choice!r}."
        )
    return clone(choice, safe=False)
