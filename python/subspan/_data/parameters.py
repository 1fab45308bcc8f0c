"""Checks of parameters. Each failure is a ValueError that names the parameter."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from sklearn.utils import check_random_state

from subspan._types import Seed


class Rule(NamedTuple):
    """A set of allowed values, and its name in a message. ``a | b`` allows either."""

    text: str
    allows: Callable[[Any], bool]

    def __or__(self, other: Rule) -> Rule:
        return Rule(f"{self.text} or {other.text}", lambda v: self.allows(v) or other.allows(v))


def number(text: str, allows: Callable[[Any], bool], kind: type = Real) -> Rule:
    """Finite numbers that pass a test."""

    def is_allowed(value: Any) -> bool:
        is_number = isinstance(value, kind) and not isinstance(value, bool)
        return is_number and -math.inf < value < math.inf and bool(allows(value))

    return Rule(text, is_allowed)


def one_of(*options: str | None) -> Rule:
    """Some strings, or None."""
    return Rule(
        " or ".join(map(repr, options)),
        lambda value: isinstance(value, str | None) and value in options,
    )


NONE = one_of(None)
AUTO = one_of("auto")
FLAG = Rule("True or False", lambda value: isinstance(value, bool | np.bool_))
POSITIVE = number("a positive number", lambda value: value > 0)
NON_NEGATIVE = number("a non-negative number", lambda value: value >= 0)
SHARE = number("a number above 0 and at most 1", lambda value: 0 < value <= 1)
FRACTION = number("a number from 0 to 1", lambda value: 0 <= value <= 1)
COUNT = number("a positive integer below 2**31", lambda value: 0 < value < 2**31, Integral)
INTEGER = number("an integer", lambda value: True, Integral)
WHOLE = number("a non-negative integer", lambda value: value >= 0, Integral)
JOBS = number("a non-zero integer", lambda value: value != 0, Integral) | NONE
SEED = (
    number("an integer from 0 to 2**32 - 1", lambda value: 0 <= value < 2**32, Integral)
    | Rule(
        "a NumPy generator", lambda v: isinstance(v, np.random.RandomState | np.random.Generator)
    )
    | NONE
)


def as_builtin[Value](value: Value) -> Value:
    """A NumPy scalar as Python's bool, int or float, and anything else as it is.

    Arithmetic on a NumPy scalar stays in its type, so ``2 * np.uint8(200)`` is 144.
    """
    if isinstance(value, np.integer | np.bool_):
        return cast(Value, value.item())
    return cast(Value, float(value)) if isinstance(value, np.floating) else value


class BuiltinParameters:
    """A mixin for estimators, which stores each parameter through `as_builtin`.

    The stored value equals the given one, and storing it again changes nothing, which is what
    scikit-learn's `clone` needs. Fitted attributes, whose names end in "_", are left alone.
    """

    if not TYPE_CHECKING:  # A type checker would take it to allow any attribute.

        def __setattr__(self, name: str, value: object) -> None:
            super().__setattr__(name, value if name.endswith("_") else as_builtin(value))


def check[Value](name: str, value: Value, rule: Rule) -> Value:
    """Raise unless the rule allows the value, and return it through `as_builtin`."""
    value = as_builtin(value)
    if not rule.allows(value):
        raise ValueError(f"{name} must be {rule.text}, not {value!r}.")
    return value


def check_parameters(owner: object, rules: Mapping[str, Rule]) -> None:
    """Check an estimator's parameters."""
    for name, rule in rules.items():
        check(f"{type(owner).__name__}'s {name}", getattr(owner, name), rule)


def draw_seed(random_state: Seed) -> int:
    """An integer seed from any form of `random_state`."""
    check("random_state", random_state, SEED)
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))
