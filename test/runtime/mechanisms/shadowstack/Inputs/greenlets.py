"""Suspends two greenlets inside a library's functions, and resumes them."""

import ctypes
import importlib
import sys

greenlet = importlib.import_module("greenlet")
library = ctypes.PyDLL(sys.argv[1])
main = greenlet.getcurrent()
wait = ctypes.PYFUNCTYPE(ctypes.c_int)(main.switch)

tasks = [greenlet.greenlet(library.timesTen), greenlet.greenlet(library.plusTwenty)]
for task in tasks:
    task.switch(wait, sys.argv[2] == "saving")
print("results", [task.switch(1) for task in tasks])
