"""Generates programs with signals, threads, exceptions and libraries.

`program.generate` is the entry. The programs link with the host (../host), which
is unprotected C code that starts their threads and sends them bursts of signals,
called storms.
"""
