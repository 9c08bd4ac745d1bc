"""The base class of linear fits and smoothers."""

from abc import ABC, abstractmethod
from typing import Any

import pandas as pd

from regbook.stats.coercion import Array, FloatSeries
from regbook.stats.design import Design


class Model(ABC):
    def __init__(self, formula: str, design: Design, e: Array) -> None:
        self._design, self._e = design, e
        self.formula = formula
        self.response = design.response
        self.data = design.data
        self.n_obs = len(e)
        self.n_dropped = design.n_dropped
        self.y = self._create_row_series(design.y, design.response)
        self.fitted = self._create_row_series(design.y - e, "fitted")
        self.resid = self._create_row_series(e, "resid")
        self.rss = float(e @ e)

    @abstractmethod
    def predict(self, new: pd.DataFrame | dict[str, Any] | None = None) -> Any: ...

    def _create_row_series(self, values: Array, name: str) -> FloatSeries:
        return pd.Series(values, index=self.data.index, name=name)
