"""The second stage: a symmetric, non-negative graph from the coefficients."""

from subspan.affinity._base import Affinity
from subspan.affinity._power import IPM, SVDM
from subspan.affinity._snn import SNN
from subspan.affinity._symmetric import SM, SSM, L1Share

__all__ = ["IPM", "SM", "SNN", "SSM", "SVDM", "Affinity", "L1Share"]
