"""Checks that protected programs behave as unprotected ones do."""
