"""Processes' CPU time and peak memory, from Linux's /proc."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_megabytes: float
    # The peak of the largest one process.
    largest_megabytes: float


def usage_of(pids: Mapping[str, int], *, with_children: bool = True) -> dict[str, Usage]:
    """Peaks are added up, so memory that a parent shares with its child counts twice."""
    children, own = defaultdict(list), {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has just ended.
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
            peak = re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())
            # User and system time: its own, and then that of children who have ended.
            ticks = sum(map(int, fields[11 : 15 if with_children else 13]))
            megabytes = int(peak[1]) / 1024 if peak else 0
            own[int(folder.name)] = Usage(ticks / os.sysconf("SC_CLK_TCK"), megabytes, megabytes)
            if with_children:
                children[int(fields[1])].append(int(folder.name))

    def total(pid: int) -> Usage:
        parts = [own[pid], *map(total, children[pid])]
        return Usage(
            sum(part.cpu_seconds for part in parts),
            sum(part.peak_megabytes for part in parts),
            max(part.largest_megabytes for part in parts),
        )

    return {name: total(pid) for name, pid in pids.items()}
