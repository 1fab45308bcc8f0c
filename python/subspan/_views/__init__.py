"""Joins several views of the same samples into one matrix of coordinates."""
