"""The feature model of the store."""

from functools import lru_cache

from fastapi import APIRouter, Response

import aocstore
from aocstore.analysis.features.parts import Summary
from aocstore.errors import TooLargeError
from aocstore.web import quotas
from aocstore.web.messages import Number, answer
from aocstore.web.service import Lane, Service


class ModelText(Summary):
    """The text in UVL, with the number of `others`: allowed configurations that are no product."""

    revision: int
    uvl: str


def add_routes(api: APIRouter, service: Service) -> None:
    """Add this module's routes to `api`."""
    store, lane = service.store, Lane("feature models", 1)

    @lru_cache(maxsize=1)
    def model_at(revision: int, min_support: int, root: str) -> ModelText:
        if (size := store.info().incidences) > quotas.LATTICE_INCIDENCES:
            raise TooLargeError(
                f"the store has {size:,} incidences, and the limit for its feature model is "
                f"{quotas.LATTICE_INCIDENCES:,}; use 'aocstore export'"
            )
        model = aocstore.feature_model(store, min_support, root)
        return {"revision": revision, **model.summary(), "uvl": model.uvl}

    @api.get("/api/feature-model", response_model=ModelText)
    async def feature_model(min_support: Number = 0, root: str = "Product") -> Response:
        """The feature model whose products are the objects. Unless `is_exact`, `others` is a bound.

        Features of fewer than `min_support` objects are left out.
        """
        return await service.read_slowly(
            lambda: answer(model_at(store.revision, min_support, root)), lane
        )
