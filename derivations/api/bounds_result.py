"""What `bounds` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from derivations.errors import InputError
from derivations.report.bounds import as_json, bounds_document, inequality
from derivations.report.latex import to_latex_document
from derivations.report.markdown import to_markdown
from derivations.report.terminal import to_terminal
from derivations.theory.applied.assessment import Assessment

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class BoundsResult:
    """Bounds on the risk of one classifier. It prints as their terms, with the hypotheses that they need."""

    _found: Assessment

    @property
    def rho(self) -> float:
        """The margin that was given, or else the best one."""
        return self._found.rho

    @property
    def margin_loss(self) -> float:
        """The empirical margin loss at `rho`."""
        return self._found.margin.margins.loss(self.rho)

    @property
    def margin_bound(self) -> float:
        """The sum of `margin_terms`. From 1 upwards it says nothing."""
        return self._found.margin.value(self.rho)

    @property
    def margin_terms(self) -> dict[str, float]:
        """`margin_loss`, `complexity`, `intercept`, `confidence` and `union_bound`."""
        return self._found.margin.terms(self.rho)

    @property
    def vc_bound(self) -> float:
        """The sum of `vc_terms`. Where the bound does not apply, both raise `InputError` with the reason."""
        return self._found.vc_bound

    @property
    def vc_terms(self) -> dict[str, float]:
        """`training_error`, `complexity` and `confidence`."""
        return self._found.vc_terms

    def to_json(self) -> dict[str, Any]:
        """The inputs as they were read, and both bounds."""
        return as_json(self._found)

    def to_latex(self, *, fragment: bool = False) -> str:
        r"""The tables and hypotheses, as a whole document or as a fragment to `\input`."""
        return to_latex_document(bounds_document(self._found), fragment=fragment)

    def to_sympy(self, part: Literal["margin", "vc"] = "margin") -> Any:
        """The inequality that was applied, in symbols."""
        from derivations.search.sympy_bridge import to_sympy

        if part not in ("margin", "vc"):
            raise InputError(f"part={part!r} must be 'margin' or 'vc'")
        if part == "vc" and self._found.vc_refusal:
            raise InputError(f"no VC bound: {self._found.vc_refusal}")
        return to_sympy(inequality(self._found, part))

    def plot(self) -> Figure:
        """The margin bound against rho, as a Matplotlib figure."""
        from derivations.report.bounds_plot import bounds_figure

        return bounds_figure(self._found)

    def __repr__(self) -> str:
        return to_terminal(bounds_document(self._found)).rstrip("\n")

    def _repr_markdown_(self) -> str:
        return to_markdown(bounds_document(self._found))
