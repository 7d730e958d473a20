"""Most of a short command's time goes on loading libraries. These settings spare it what they can."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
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
    # By default each idle thread of NumPy and SciPy spins for 2**26 cycles, on a core that Polars could use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    # httpx would load Click, Rich and Pygments for a command of its own. It is written to do without them.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


@contextmanager
def importing_meanwhile(module: str) -> Iterator[None]:
    """Import a module in another thread, which runs whenever the block waits for Polars or the disk."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)  # or the block would wait 5 ms for its turn after every such call
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(import_module, module)
            yield
    finally:
        sys.setswitchinterval(interval)
