"""Generates programs with signals, threads, exceptions and libraries.

`program.generate` is the entry. The programs link with the code in ../host.
"""
