"""Timing of commands and of Python calls, and the table that every benchmark prints."""

import compileall
import gc
import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

# pip does this at install. An editable install may have no bytecode, and compile on every run.
compileall.compile_dir(Path(find_spec("pyir").origin).parent, quiet=2)

# A child's peak memory starts from its parent's, so a small process has to start it.
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(status, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def tool(name):
    """The path of a command beside this Python or on PATH; None if it is not installed."""
    return shutil.which(name, path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def run_command(command, repeat=3, cpu=False):
    """The shortest wall or CPU time of a whole process in seconds, and its peak memory in MB."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    runs = [subprocess.check_output(launch).split() for _ in range(repeat)]
    if any(int(status) for status, *_ in runs):
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return min(float(run[2 if cpu else 1]) for run in runs), int(runs[-1][3]) / 1024


def run_call(function, prepare=tuple, repeat=3, cpu=False):
    """The shortest time in seconds of `function(*prepare())`, without that of `prepare`."""
    times, clock = [], time.process_time if cpu else time.perf_counter
    for _ in range(repeat):
        arguments = prepare()
        gc.collect()
        start = clock()
        result = function(*arguments)
        times.append(clock() - start)
        del result
    return min(times)


def seconds(value):
    if value is None:
        return "-"
    if value < 0.01:
        return f"{value * 1000:.1f} ms"
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.0f} ms"


def ratio(theirs, ours):
    return "-" if theirs is None else f"{theirs / ours:.1f}x"


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
