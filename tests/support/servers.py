"""Real servers for tests: in a thread of this process, or as a process of their own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Thread

import httpx
import uvicorn

from hustings.api.app import create_app
from hustings.store.database import Database
from hustings.studies import keys
from hustings.studies.config import Config

ADMIN_KEY = "admin-key-of-the-tests"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def admin_client(url):
    return httpx.Client(base_url=f"{url}/v1", headers=bearer(ADMIN_KEY), timeout=60)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


@contextmanager
def serving(database_url, **settings):
    """Yields the address of a service that runs in a thread."""
    database = Database(database_url)
    keys.set_up(database, make_admin_key=False)
    database.close()
    app = create_app(Config(database_url=database_url, admin_key=ADMIN_KEY, **settings))
    server = uvicorn.Server(uvicorn.Config(app, port=0, log_level="warning", ws="none", proxy_headers=False))
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    wait_until(lambda: server.started or not thread.is_alive())
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def serving_apart(database_url, *arguments, port=None, **environment):
    """Yields the address and the process of `hustings serve`, once it is ready."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    environment = {"HUSTINGS_DATABASE_URL": database_url, "HUSTINGS_ADMIN_KEY": ADMIN_KEY, **environment}
    command = [sys.executable, "-m", "hustings", "serve", "--port", str(port), *arguments]

    def ready():
        assert process.poll() is None, "the server stopped"
        try:
            return client.get(f"{url}/readyz").is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, env=os.environ | environment) as process, httpx.Client() as client:
        try:
            wait_until(ready)
            yield url, process
        finally:
            process.terminate()
