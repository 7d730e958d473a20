"""The pages, as files in `static/`. They are clients of the public API."""
