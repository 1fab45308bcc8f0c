"""A study of many pairs of stages."""
