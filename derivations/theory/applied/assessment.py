"""Both bounds for one score, with all that a report says of them."""

import math
from dataclasses import dataclass

from derivations.errors import InputError
from derivations.theory.applied.margin import MarginBound
from derivations.theory.applied.vc import vc_terms


@dataclass(frozen=True)
class Assessment:
    margin: MarginBound
    rho: float
    error: float
    #: Of the feature space, or why there is none to use.
    dimension: int | str
    #: The label that a positive score predicts, as it is shown.
    positive: str
    #: What the features are, and any hypothesis on them, as a sentence.
    features: str

    @property
    def vc_refusal(self) -> str | None:
        """Why the VC bound does not apply, if it does not."""
        if isinstance(self.dimension, str):
            return self.dimension
        m = self.margin.margins.m
        if m < self.dimension + 1:
            return f"it is false unless m >= D + 1, and here m = {m} and D = {self.dimension}"
        return None

    @property
    def vc_terms(self) -> dict[str, float]:
        if self.vc_refusal or isinstance(self.dimension, str):
            raise InputError(f"no VC bound: {self.vc_refusal}")
        return vc_terms(self.error, self.dimension, self.margin.margins.m, self.margin.delta)

    @property
    def vc_bound(self) -> float:
        return math.fsum(self.vc_terms.values())
