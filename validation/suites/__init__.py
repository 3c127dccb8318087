"""Runs other projects' own test suites, unprotected and protected."""
