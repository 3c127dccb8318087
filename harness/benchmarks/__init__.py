"""Builds real programs with several flag sets and compares them.

benchmarks/compare.py is the command, and `comparison` is the place to start reading.
"""
