"""The models that the API, the client and the files share."""

quick_start = False
"""A short-lived program sets this before it imports any schema. Each model is then built when it is first
used, and its fields' descriptions, which only the API's documentation shows, are not read from the source."""
