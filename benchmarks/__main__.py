"""`python -m benchmarks [NAME...]`: each module's `measure()`, in a process of its own."""

import pkgutil
import subprocess
import sys
import time
from importlib import import_module

import benchmarks


def main(names):
    known = [each.name for each in pkgutil.iter_modules(benchmarks.__path__)]
    known = [name for name in known if name != "rig" and not name.startswith("_")]
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {unknown.pop()}: choose from {', '.join(known)}.")
    if len(names) == 1:
        began = time.monotonic()
        figures = import_module(f"benchmarks.{names[0]}").measure()
        for figure, value in (figures | {"this benchmark, s": time.monotonic() - began}).items():
            print(f"{names[0]:<10} {figure:<70} {value:>10.4g}", flush=True)
        return 0
    runs = [subprocess.run([sys.executable, "-m", "benchmarks", name]) for name in names or known]
    return any(run.returncode for run in runs)


sys.exit(main(sys.argv[1:]))
