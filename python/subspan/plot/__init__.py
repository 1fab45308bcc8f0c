"""Figures. Each function draws on the axes `ax`, or on a new figure's, and returns them."""

from subspan._runtime.extras import needs_extra

with needs_extra("plot", "subspan.plot"):
    from subspan.plot._comparison import bars, heatmap
    from subspan.plot._features import feature_scores
    from subspan.plot._fit import affinity, convergence, eigengap
    from subspan.plot._images import clusters, weights
    from subspan.plot._scatter import scatter

__all__ = [
    "affinity",
    "bars",
    "clusters",
    "convergence",
    "eigengap",
    "feature_scores",
    "heatmap",
    "scatter",
    "weights",
]
