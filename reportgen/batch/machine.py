"""How much work this machine can take at once."""

import os
from collections.abc import Sequence
from pathlib import Path

_WORKER_BYTES = 300 * 2**20
_BYTES_PER_FILE_BYTE = 30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_memory() -> int:
    """psutil reports the host's memory, of which a container may have less."""
    import psutil

    limits = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if os.access(path, os.R_OK)]
    return min([psutil.virtual_memory().available, *(int(limit) for limit in limits if limit.isdigit())])


def jobs_that_fit(sizes: Sequence[int], memory: int) -> int:
    """Even if the largest workbooks all run together. One always runs."""
    for fitting, size in enumerate(sorted(sizes, reverse=True)):
        memory -= _WORKER_BYTES + _BYTES_PER_FILE_BYTE * size
        if memory < 0:
            return max(fitting, 1)
    return len(sizes)
