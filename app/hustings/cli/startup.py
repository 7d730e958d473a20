"""Most of a short command's time goes on loading libraries. These settings spare it what they can."""

import atexit
import gc
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from hustings import schemas


def start_quickly() -> None:
    """For a process that runs one command and ends. It must come before the command's imports."""
    schemas.quick_start = True
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it would search every installed package
    # Imports make many objects and no garbage, and whatever is left at the end needs no collecting.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Once glibc has freed a block this large, it reuses the memory of smaller ones. Otherwise each piece of a
    # file, and each array, takes fresh pages from the system, which costs more than filling them.
    bytes(30 * 2**20)
    # NumPy's threads spin while they wait for each other. On a busy machine that doubles a command's time.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # httpx would load Click, Rich and Pygments for a command of its own. It is written to do without them.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


@contextmanager
def importing_meanwhile(*modules: str) -> Iterator[None]:
    """Import modules in another thread, which runs whenever the block waits for Polars or the disk."""
    import_module("polars")  # two imports at once only take turns, and would leave nothing for the waits
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)  # or the block would wait 5 ms for its turn after every such call
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(_import, modules)
            yield
    finally:
        sys.setswitchinterval(interval)


def _import(modules: Iterable[str]) -> None:
    # SciPy looks at everything in NumPy, and so would load its tools for Fortran and for tests.
    loaded = vars(import_module("numpy"))
    unwanted = {"f2py", "testing"} - loaded.keys()
    loaded.update(dict.fromkeys(unwanted))
    try:
        for module in modules:
            import_module(module)
    finally:
        for name in unwanted:
            del loaded[name]
