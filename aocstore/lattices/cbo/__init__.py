"""Close-by-One, the fast way to count or list concepts: `prepare`, `split`, then run each task."""

from aocstore.lattices.cbo.nodes import Problem, prepare
from aocstore.lattices.cbo.search import batches, count, load_kernels
from aocstore.lattices.cbo.splitting import Task, split, worthwhile_threads

__all__ = [
    "Problem",
    "Task",
    "batches",
    "count",
    "load_kernels",
    "prepare",
    "split",
    "worthwhile_threads",
]
