"""The first stage: coefficients that express each sample through the others."""

from subspan.representation._base import Representation
from subspan.representation._cil2 import CIL2
from subspan.representation._ensc import EnSC
from subspan.representation._fscnn import FSCNN
from subspan.representation._greedy import L0SSC, OMP
from subspan.representation._kernel_lsr import KernelLSR
from subspan.representation._latlrr import LatLRR
from subspan.representation._lrr import LRR, LRRSC
from subspan.representation._lrsc import LRSC
from subspan.representation._lsr import LSR
from subspan.representation._scufs import SCUFS
from subspan.representation._smr import SMR
from subspan.representation._ssc import SSC

__all__ = [
    "CIL2",
    "FSCNN",
    "L0SSC",
    "LRR",
    "LRRSC",
    "LRSC",
    "LSR",
    "OMP",
    "SCUFS",
    "SMR",
    "SSC",
    "EnSC",
    "KernelLSR",
    "LatLRR",
    "Representation",
]
