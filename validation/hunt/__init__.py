"""Hunts for miscompiles by comparing protected and plain builds. See differential.py."""
