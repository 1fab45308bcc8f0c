"""Chooses the stages, and the number of clusters, without labels."""

from subspan._auto._count import estimate_count
from subspan._auto._quality import Judge
from subspan._auto._search import choose
from subspan._auto._trial import Trial

__all__ = ["Judge", "Trial", "choose", "estimate_count"]
