"""Data to try the methods on, and loaders for the files that this field keeps."""

from subspan.datasets._images import load_image_folder
from subspan.datasets._mat import load_hopkins155, load_mat
from subspan.datasets._synthetic import make_subspaces

__all__ = ["load_hopkins155", "load_image_folder", "load_mat", "make_subspaces"]
