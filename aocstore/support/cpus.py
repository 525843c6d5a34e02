"""How many cores this process may use."""

import os


def available_cpus() -> int:
    return os.process_cpu_count() or 1
