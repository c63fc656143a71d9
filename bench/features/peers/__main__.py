"""Run a peer, and print the seconds of its best call.

usage: python -m features.peers MODULE.FUNCTION FOLDER OUT_DIR CALLS

Each does its job as a careful Python user would: it loads whole rasters, works in float32 and in pieces that suit the
cache, on every core, and imports only what it needs. It writes what pcraster writes, but no statistics or legends.
"""
import importlib
import sys
import timeit
from pathlib import Path

from threadpoolctl import threadpool_limits

module, function = sys.argv[1].split(".")
job = getattr(importlib.import_module(f"{__package__}.{module}"), function)
folder, out, calls = Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4])
with threadpool_limits(1):
    print(min(timeit.repeat(lambda: job(folder, out), lambda: [p.unlink() for p in out.iterdir()], repeat=calls, number=1)))
