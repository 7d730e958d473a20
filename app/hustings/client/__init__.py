"""A Python client for the HTTP API. It needs neither the server nor NumPy."""

from hustings.client.routes import Client
from hustings.schemas.problem import Problem

__all__ = ["Client", "Problem"]
