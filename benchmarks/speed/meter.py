"""A service whose work can be measured one action at a time: the time, and the action's own peak memory.

It needs Linux with glibc. Before each action, both processes give their free memory back to the system and
reset their recorded peak. Otherwise an action would hide in the memory that an earlier one had left behind.
"""

import ctypes
import gc
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from typing import NamedTuple

import httpx

import hustings
from benchmarks.processes import megabytes
from hustings.cli import main
from tests.support.servers import ADMIN_KEY, admin_client, free_port, wait_until


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Meter:
    """Memory is the sum of what the service, this process and any command needed beyond what they held.

    With `cpu`, the time is their CPU time, which other work on the machine disturbs less than the clock's.
    """

    def __init__(self, url, server, pipe, environment, cpu):
        self.url, self._server, self._pipe, self._environment, self._cpu = url, server, pipe, environment, cpu
        self._command_peak = 0

    def measure(self, action):
        """Returns the action's outcome and its cost."""
        processes = self._server, multiprocessing.current_process()
        self._in_server(_reset_peak)
        _reset_peak()
        held, self._command_peak = sum(megabytes(each, "VmRSS") for each in processes), 0
        begun = self.clock()
        outcome = action()
        seconds = self.clock() - begun
        return outcome, Cost(seconds, sum(map(megabytes, processes)) - held + self._command_peak)

    def clock(self):
        if not self._cpu:
            return time.perf_counter()
        commands = os.times()
        own = time.process_time() + commands.children_user + commands.children_system
        return own + self._in_server(time.process_time)

    def hustings(self, *arguments, **environment):
        """Run a command. Its peak is polled, since the system's figure at its end includes its parent's."""
        command = [sys.executable, "-m", "hustings", *map(str, arguments)]
        environment = os.environ | self._environment | environment
        with (
            TemporaryFile() as errors,
            subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors) as process,
        ):
            while process.poll() is None:
                with suppress(IndexError, OSError):  # it has just ended
                    self._command_peak = megabytes(process)
                time.sleep(0.005)
            errors.seek(0)
            assert process.returncode == 0, errors.read()

    def _in_server(self, function):
        self._pipe.send(function)
        return self._pipe.recv()


@contextmanager
def metered_service(database_url, cpu=False):
    """Yields the `Meter` of a `hustings serve`, and the admin's HTTP client."""
    port, spawning = free_port(), multiprocessing.get_context("spawn")
    environment = {
        "HUSTINGS_URL": (url := f"http://127.0.0.1:{port}"),
        "HUSTINGS_DATABASE_URL": database_url,
        "HUSTINGS_ADMIN_KEY": ADMIN_KEY,
        "HUSTINGS_LOG_LEVEL": "warning",
    }
    ours, theirs = spawning.Pipe()
    server = spawning.Process(target=_serve, args=(port, environment, theirs))
    server.start()
    try:
        with admin_client(url) as client:
            client.timeout = None
            wait_until(lambda: _is_ready(client, url))
            yield Meter(url, server, ours, environment, cpu), client
    finally:
        server.terminate()
        server.join()


def _is_ready(client, url):
    with suppress(httpx.TransportError):
        return client.get(f"{url}/readyz").is_success


def _serve(port, environment, pipe):
    def obey():
        with suppress(EOFError):
            while True:
                pipe.send(pipe.recv()())

    Thread(target=obey, daemon=True).start()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    for module in pkgutil.walk_packages(
        hustings.__path__, "hustings."
    ):  # so that no action pays for an import
        if not module.name.startswith(("hustings.__main__", "hustings.migrations")):
            import_module(module.name)
    sys.argv = ["hustings", "serve", "--port", str(port)]
    main()


def _reset_peak():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
