import numpy as np

from derivations import bounds


def test_the_bounds_compile(compile_latex):
    scores = np.linspace(-1, 1, 1001)
    labels = np.where(scores > 0, "é_$\\", "%")
    result = bounds(scores, labels, norm_bound=1e7, intercept=0.1, radius=1e-7, dimension=2)
    assert compile_latex(result.to_latex()) == []
    article = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm}"
    article += r"\begin{document}\input{part}\end{document}"
    assert compile_latex(article, part=result.to_latex(fragment=True)) == []
