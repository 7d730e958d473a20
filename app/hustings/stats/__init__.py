"""Statistics on plain arrays: no web, database, clock or global random state."""
