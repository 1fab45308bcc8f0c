"""Picks the best candidate, in one round or two."""

from collections.abc import Callable
from typing import Any

import numpy as np

from subspan._auto._candidates import LARGEST_DENSE_KERNEL, Source, scaled_up, search_sources
from subspan._auto._score import Scored, score_family
from subspan._auto._trial import Trial
from subspan._stages import Recipe
from subspan._table import Table

# Curved clusters sharpen as samples are added, so a close result is tried again on more rows.
_CLOSE = 0.05
_SETTLED = 0.98  # An agreement that more rows would not raise.
_FINALISTS = 3
_RUN_OFF_ROWS = 8000


def choose(trial: Trial, size_for: Callable[[Any], int]) -> tuple[Recipe, Table]:
    """The best candidate, ready for size_for(its representation) rows, and a table of all."""
    X = trial.samples.raw
    sources = search_sources(trial.low_rank is not None, trial.is_thin, trial.size, X.shape[1])
    ranked = _ranked(trial, sources)
    table = _table(trial, ranked)
    if trial.given.representation is not None:
        return ranked[0].recipe, table

    size, finalists = min(size_for(None), _RUN_OFF_ROWS), _finalists(ranked)
    if (
        len(finalists) > 1
        and size > max(LARGEST_DENSE_KERNEL, trial.size)
        and isinstance(X, np.ndarray)
    ):
        sources = [
            s._replace(representation=scaled_up(s.representation, trial.size, size, X))
            for s in finalists
        ]
        trial = Trial(trial.samples, trial.given, trial.n_clusters, size, is_full=True)
        ranked = _ranked(trial, sources)
        table[:0] = _table(trial, ranked)
    best = ranked[0].recipe
    stage = scaled_up(best.representation, trial.size, size_for(best.representation), X)
    return best._replace(representation=stage), table


def _ranked(trial: Trial, sources: list[Source]) -> list[Scored]:
    def judge(source: Source, coef: Any) -> list[Scored]:
        return [c for f in source.families for c in score_family(trial, source, f, coef)]

    found = [candidate for part in trial.each(sources, judge, "Candidates") for candidate in part]
    # An earlier candidate wins ties, so rounding does not choose between equal ones.
    return sorted(found, key=lambda candidate: (not candidate.exact, -round(candidate.score, 4)))


def _finalists(ranked: list[Scored]) -> list[Source]:
    best, sources = ranked[0], []
    if not best.exact and best.agreement < _SETTLED:
        for candidate in ranked:
            if candidate.score > best.score - _CLOSE and candidate.source not in sources:
                sources.append(candidate.source)
    return sources[:_FINALISTS]


def _table(trial: Trial, ranked: list[Scored]) -> Table:
    names = "score", "agreement", "gap", "flatness", "exact"
    return Table(
        {
            **c.recipe._asdict(),
            "n_samples": trial.size,
            **{name: getattr(c, name) for name in names},
        }
        for c in ranked
    )
