"""Data to try the methods on."""

from subspan.datasets._synthetic import make_subspaces

__all__ = ["make_subspaces"]
