import gc
import os

from hypothesis import HealthCheck, settings

# The tests start hundreds of processes, and in each NumPy's idle threads would take a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)  # Each full collection scans all tests and their imports.

# The default is seeded and quick; HYPOTHESIS_PROFILE=thorough searches anew and for longer.
_common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
_common["report_multiple_bugs"] = False
settings.register_profile("quick", derandomize=True, max_examples=50, **_common)
settings.register_profile("thorough", derandomize=False, max_examples=3000, **_common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
