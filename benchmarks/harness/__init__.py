"""Builds real programs with several flag sets and compares them. See compare.py."""
