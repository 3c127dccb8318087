"""Runs other projects' own test suites, unprotected and protected.

validation/projects.py is the command, and validation/suites holds the recipes.
"""
