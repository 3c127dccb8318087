"""Looks for miscompiles by comparing protected and plain builds.

validation/differential.py is the command. Its unit of work is a pair: one program
and one configuration, which is a randomly drawn set of flags.
"""
