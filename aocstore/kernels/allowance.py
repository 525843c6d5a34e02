"""When kernels that were never compiled may be interpreted instead. Imports nothing heavy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aocstore.context import Context

_TINY = 2_500  # objects, attributes and incidences together
_STEPS = 400_000  # reads and writes of arrays, which take about as long as starting the compiler


class Allowance:
    """Open while a process has done only tiny jobs, each kind once. It never opens again."""

    def __init__(self) -> None:
        self.steps = _STEPS
        """How many the interpreter may still take."""
        self._jobs: set[str] | None = set()

    @property
    def is_open(self) -> bool:
        return bool(self._jobs)

    def begin(self, job: str, context: "Context") -> None:
        """Note a kind of job. One that comes twice may come often, which repays compiling."""
        jobs = self._jobs
        if jobs is not None:
            size = len(context.objects) + len(context.attributes) + context.incidence_count
            if size > _TINY or job in jobs:
                self.close()
            jobs.add(job)

    def close(self) -> None:
        self._jobs = None


allowance = Allowance()
