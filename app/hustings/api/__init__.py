"""The HTTP interface: routes, keys and errors."""
