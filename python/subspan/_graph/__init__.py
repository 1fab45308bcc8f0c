"""Clusters of a graph that the caller has made, where there are no features."""
