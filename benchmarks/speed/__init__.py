"""Throughput, latency and memory, on SQLite and PostgreSQL."""
