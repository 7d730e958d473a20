"""What a running process has cost so far, on Linux."""

import os
from pathlib import Path


def cpu_seconds(process):
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def megabytes(process, field="VmHWM"):
    """The most memory that a process has held, or with `VmRSS` what it holds now."""
    return int(Path(f"/proc/{process.pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024
