"""A limit on how often each client may do something."""

import time
from collections import OrderedDict
from collections.abc import Hashable

_CLIENTS = 2**16  # that are remembered


class Throttle:
    """Allows `count` at once, and `count` more in every `seconds` (a token bucket)."""

    def __init__(self, count: int, seconds: float) -> None:
        self._interval, self._burst = seconds / count, seconds
        self._rested_at = OrderedDict[Hashable, float]()  # with the latest client last

    def wait(self, client: Hashable) -> float:
        """Seconds until the client may go again; 0 or less if it may now."""
        if client in self._rested_at:
            self._rested_at.move_to_end(client)
        return max(self._rested_at.get(client, 0) - time.monotonic(), 0) + self._interval - self._burst

    def charge(self, client: Hashable) -> None:
        self._rested_at[client] = max(self._rested_at.pop(client, 0), time.monotonic()) + self._interval
        if len(self._rested_at) > _CLIENTS:
            self._rested_at.popitem(last=False)
