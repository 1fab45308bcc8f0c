"""The first stage: coefficients that express each sample through the others."""

from subspan.representation._base import Representation
from subspan.representation._lrr import LRR, LRRSC
from subspan.representation._lsr import LSR
from subspan.representation._smr import SMR
from subspan.representation._ssc import SSC

__all__ = ["LRR", "LRRSC", "LSR", "SMR", "SSC", "Representation"]
