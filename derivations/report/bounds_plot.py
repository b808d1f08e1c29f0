"""The margin bound against rho."""

import math
from dataclasses import replace

from derivations.report.bounds import rounded_up
from derivations.report.figures import Plot
from derivations.theory.applied.assessment import Assessment


def bounds_figure(found: Assessment) -> Plot:
    """The curve pays for the choice of rho, so that any point of it may be quoted."""
    margin = replace(found.margin, chosen=found.margin.chosen | {"rho"})
    rhos = replace(margin, intercept=None).candidates()  # Between the steps of u, the curve would be a saw.
    rhos = sorted({*rhos, min(rhos[0], found.rho), max(rhos[-1], found.rho)})
    terms = [margin.terms(rho) for rho in rhos]
    totals = [math.fsum(parts.values()) for parts in terms]
    reported = found.margin.value(found.rho)
    top = 1.1 if reported < 1 else 1.3 * reported

    figure = Plot(figsize=(7, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(rhos, totals, color="C0", linewidth=2, label=r"margin bound, for all $\rho$ at once")
    axes.plot(rhos, [t["margin_loss"] for t in terms], "--", color="C1", label="empirical margin loss")
    sizes = [t["complexity"] + t["intercept"] for t in terms]
    axes.plot(rhos, sizes, "-.", color="C2", label="complexity and intercept")
    if found.vc_refusal is None:
        axes.axhline(
            found.vc_bound, color="C4", linestyle=":", label=f"VC bound: {rounded_up(found.vc_bound)}"
        )
    where = "at" if "rho" in found.margin.chosen else "at the fixed"
    label = rf"bound {where} $\rho$ = {found.rho:.5g}: {rounded_up(reported)}"
    axes.plot([found.rho], [reported], "o", color="black", label=label, clip_on=False)
    axes.axhspan(1, top, color="0.92", zorder=0, label="vacuous")

    visible = [rho for rho, total in zip(rhos, totals, strict=True) if total <= top]
    axes.set_xscale("log")
    axes.set_xlim(max(rhos[0], min([*visible, found.rho]) / 2), rhos[-1])
    axes.set_ylim(0, top)
    axes.set_xlabel(r"margin $\rho$")
    axes.set_ylabel("risk")
    axes.set_title(rf"Bounds on the risk, with $m$ = {margin.margins.m} and $\delta$ = {margin.delta:.5g}")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
