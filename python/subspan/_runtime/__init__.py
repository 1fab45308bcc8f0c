"""Threads, memory and optional libraries: what a guest in the host program must mind."""
