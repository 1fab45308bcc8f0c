"""The base of every class with scikit-learn's interface."""

from functools import cached_property
from inspect import getattr_static

from sklearn.base import BaseEstimator

from subspan._data.parameters import BuiltinParameters


class Estimator(BuiltinParameters, BaseEstimator):
    """An estimator whose costly attributes are worked out only for someone who asks by name."""

    def __dir__(self) -> list[str]:
        # scikit-learn reads every attribute that is listed here, to filter it or to display it.
        def is_at_hand(name: str) -> bool:
            is_fitted_attribute = name.endswith("_") and not name.startswith("_")
            if is_fitted_attribute:
                return not isinstance(getattr_static(self, name), property | cached_property)
            return hasattr(self, name)

        return [name for name in object.__dir__(self) if is_at_hand(name)]
