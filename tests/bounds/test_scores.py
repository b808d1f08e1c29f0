"""`bounds` on arrays: the numbers, the labels, the errors and the reports."""

import dataclasses
import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from derivations import InputError, bounds

SCORES = np.tile([2.0, 0.25, 0.0, -0.5, -1.0], 2000)
LABELS = np.tile([1, 1, 1, 1, -1], 2000)
SIZES = {"rho": 0.5, "norm_bound": 2, "radius": 1.5}


def test_the_textbook_bounds_term_by_term():
    result = bounds(SCORES, LABELS, **SIZES, dimension=3, fixed=True)
    t = math.sqrt(math.log(20) / 20000)
    assert result.margin_loss == 0.5
    expected = {"margin_loss": 0.5, "complexity": 0.12, "intercept": 0, "confidence": t, "union_bound": 0}
    assert result.margin_terms == pytest.approx(expected)
    assert result.margin_bound == pytest.approx(0.62 + t)
    capacity = math.sqrt(8 * math.log(math.e * 2500) / 10000)
    assert result.vc_terms == pytest.approx({"training_error": 0.2, "complexity": capacity, "confidence": t})
    assert result.vc_bound == pytest.approx(0.2 + capacity + t)
    assert "union" not in str(result)
    assert "rho and Lambda were fixed before seeing the data" in str(result)


def test_the_intercept_counts():
    result = bounds(SCORES, LABELS, **SIZES, intercept=-3, fixed=True)
    assert result.margin_terms["intercept"] == pytest.approx(2 * 3 / (0.5 * 100))


def test_a_measured_radius_takes_the_empirical_bound():
    result = bounds(SCORES, LABELS, **SIZES, fixed=["rho", "norm_bound"])
    assert result.margin_terms["confidence"] == pytest.approx(3 * math.sqrt(math.log(40) / 20000))
    assert result.margin_terms["union_bound"] == 0
    assert "empirical margin bound" in " ".join(str(result).split())


@pytest.mark.parametrize("late", ["rho", "norm_bound", "intercept"])
def test_a_late_choice_pays_for_a_union_bound(late):
    options = {**SIZES, "intercept": 0.3}
    result = bounds(SCORES, LABELS, **options, fixed=set(options) - {late})
    textbook = bounds(SCORES, LABELS, **options, fixed=True)
    assert result.margin_bound - textbook.margin_bound == pytest.approx(result.margin_terms["union_bound"])
    assert result.margin_terms["union_bound"] > 0.005
    assert result.to_json()["from_data"] == [late]
    assert "after seeing the data" in str(result)


def test_the_union_bound_by_hand():
    # Lambda / rho = 4 lies between 1.1^14 and 1.1^15, which is 31st in the list.
    result = bounds(SCORES, LABELS, **SIZES, fixed="radius")
    confidence = math.sqrt(math.log(31 * 32 / 0.05) / 20000)
    assert result.margin_bound == pytest.approx(0.5 + 2 * 1.5 * 1.1**15 / 100 + confidence)


def test_the_best_rho_beats_every_other():
    options = {"norm_bound": 2, "radius": 1.5, "intercept": 0.3}
    best = bounds(SCORES, LABELS, **options)
    assert bounds(SCORES, LABELS, **options, rho=best.rho).margin_bound == best.margin_bound
    others = [bounds(SCORES, LABELS, **options, rho=rho).margin_bound for rho in np.geomspace(1e-3, 50, 200)]
    assert best.margin_bound <= min(others) + 1e-4
    assert bounds(SCORES, LABELS, **options, fixed=True).margin_terms["union_bound"] > 0


@pytest.mark.parametrize("pair", [(0, 1), (0.0, 1.0), (False, True), ("ham", "spam"), (1, 2)])
@pytest.mark.parametrize("kind", [np.array, list, lambda y: np.array(y, dtype=object)[:, None]])
def test_labels(pair, kind):
    labels = kind([pair[int(y > 0)] for y in LABELS[:50]])
    assert bounds(SCORES[:50], labels, **SIZES).margin_loss == 0.5
    assert bounds(-SCORES[:50], labels, **SIZES, positive=pair[0]).margin_loss == 0.5


def test_one_class_and_degenerate_scores():
    assert bounds([1, 1], [0, 0], **SIZES).margin_loss == 1
    assert bounds([1, 1], ["a", "a"], **SIZES, positive="a").margin_loss == 0
    result = bounds([0], [True], norm_bound=0, radius=0)
    assert result.margin_bound > 1
    assert "vacuous" in str(result)


@pytest.mark.parametrize(
    ("scores", "labels", "options", "message"),
    [
        ([1, math.nan], [0, 1], {}, "position 1 is NaN"),
        ([math.inf, 1], [0, 1], {}, "position 0 is infinite"),
        ([1, None], [0, 1], {}, "real numbers"),
        (["1", "2"], [0, 1], {}, "real numbers"),
        ([True, False], [0, 1], {}, "real numbers"),
        ([[1, 0], [0, 1]], [0, 1], {}, "shape"),
        (np.ma.array([1, 2], mask=[0, 1]), [0, 1], {}, "masked"),
        ([], [], {}, "empty"),
        ([1, 1], [0, math.nan], {}, "position 1 holds NaN"),
        ([1, 1], ["a", math.nan], {}, "position 1 holds NaN"),
        ([1, 1], ["a", None], {}, "position 1 holds None"),
        ([1, 1], ["a", 1], {}, "mixture"),
        ([1, 1], [0, 1, 1], {}, "2 scores but 3 labels"),
        ([1, 1, 1], [-1, 0, 1], {}, "labels have 3: -1, 0, 1"),
        ([1, 1], ["a", "a"], {}, "pass positive="),
        ([1, 1], ["a", "b"], {"positive": "c"}, "not one of the labels"),
        *(([1, 1], [0, 1], {"delta": delta}, "delta=") for delta in (0, 1, -0.1, 5, math.nan, "0.05", None)),
        *(([1, 1], [0, 1], {"rho": rho}, "rho=") for rho in (0, -1, math.inf, 1e-200, True)),
        ([1, 1], [0, 1], {"dimension": 2}, r"m >= D \+ 1, and here m = 2 and D = 2"),
        ([1, 1], [0, 1], {"dimension": 1.5}, "positive integer"),
        ([1, 1], [0, 1], {"radius": None}, "need radius="),
        ([1, 4], [0, 1], {}, "intercept= is missing"),
        ([1, 1], [0, 1], {"fixed": "r"}, "not 'r'"),
        ([1, 1], [0, 1], {"fixed": "rho", "rho": None}, "pass its value"),
    ],
)
def test_bad_input(scores, labels, options, message):
    with pytest.raises(InputError, match=message):
        bounds(scores, labels, **{**SIZES, **options})


def test_the_vc_bound_needs_a_dimension_and_enough_points():
    assert bounds([1, 1], [0, 1], **SIZES, dimension=1).vc_bound > 1
    with pytest.raises(InputError, match="needs dimension="):
        _ = bounds([1, 1], [0, 1], **SIZES).vc_bound


def test_the_result_is_immutable():
    scores = SCORES.copy()
    result = bounds(scores, LABELS, **SIZES)
    before = json.dumps(result.to_json())
    scores[:] = 0
    result.margin_terms.clear()
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.rho = 2
    assert json.dumps(result.to_json()) == before


def test_labels_stay_text():
    result = bounds([1, -1], ["\\input{x}$<b>\x1b", "#"], **SIZES)
    assert "\\input" not in result.to_latex()
    assert "<b>" not in result._repr_markdown_()
    assert "\x1b" not in str(result)
    assert "| margin loss |" in result._repr_markdown_()


def test_the_plot_pays_for_choosing_rho():
    result = bounds(SCORES, LABELS, **SIZES, dimension=3, fixed=True)
    curve, *_, point = result.plot().axes[0].lines
    assert point.get_xydata().tolist() == [[0.5, result.margin_bound]]
    for rho, drawn in curve.get_xydata()[::10]:
        late = bounds(SCORES, LABELS, **{**SIZES, "rho": rho}, fixed=["norm_bound", "radius"])
        assert drawn == late.margin_bound
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_scores_need_no_heavy_import():
    script = (
        "import sys, derivations; str(derivations.bounds([1], [1], norm_bound=1, radius=1));"
        "print({'sklearn', 'sympy', 'matplotlib', 'z3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_manual(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "bounds.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert str(names["textbook"]) in manual
    assert (tmp_path / "bounds.pdf").stat().st_size
