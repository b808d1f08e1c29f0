"""Each way in which a site generator or an editor marks prose, formulas and comments."""

import pytest

from derivations.notes.documents.model import Begin, Directive, Problem, Reference


@pytest.mark.parametrize(
    "source",
    [
        # MkDocs
        '!!! note "Title"\n\n    So $a=b$.',
        '???+ tip inline end "Title"\n    So\n\n    that $a=b$.',
        '!!! note\n\n    === "Tab"\n\n        So $a=b$.',
        "!!! note\n\n    > $$\n    > a\n    > =b\n    > $$",
        "/// details | Title\n    type: note\nSo $a=b$.\n///",
        "Term\n: One.\n\n    So $a=b$.",
        "[^1]: $a=b$",
        "[^1]: One.\n\n    So $a=b$.",
        # MyST
        "```{any-directive}\n:class: x\nSo $a=b$.\n```",
        "```{important} So $a=b$.\n```",
        "````{tab-set}\n```{tab-item} One\nSo $a=b$.\n```\n````",
        "```{figure} a.png\n:name: x\nSo $a=b$.\n```",
        "```{math} a=b\n```",
        ":::{math}\na=b\n:::",
        "```{raw} latex\n\\[a=b\\]\n```",
        "- ```{note}\n  So $a=b$.\n  ```",
        # Obsidian and GitHub
        "```ad-note\ntitle: Title\nSo $a=b$.\n```",
        "> [!tip]- Title\n> So $a=b$.",
        "%% LaTeX's way\n\nSo $a=b$.\n\n%% of marking sections",
        "From 5%% to $a=b$ and 6%%",
        # Quarto, Pandoc and bookdown
        "```{=latex}\n\\begin{align}\na&=b\n\\end{align}\n```",
        "`$a=b$`{=latex}",
        "::: {.callout-note collapse=true}\nSo $a=b$.\n:::",
        "```{theorem, name='Title'}\nSo $a=b$.\n```",
        "```{block2, type='tip'}\nSo $a=b$.\n```",
        "---\nheader-includes:\n  - \\newcommand{\\x}{a}\n---\n$\\x=b$",
        "\\[\na\n\n=b\n\\]",
        # Jekyll and Hugo
        "{% math %}\na=b\n{% endmath %}",
        "{% m %}a=b{% em %}",
        "{% katex display %}a=b{% endkatex %}",
        "{% raw %}$$a=b$${% endraw %}",
        "{% sidenote 'x' 'So $$a=b$$' %}",
        "{{< katex >}}a=b{{< /katex >}}",
        "{{< math >}}\n$$a=b$$\n{{< /math >}}",
        "{{% notice tip %}}\n\n    So $a=b$.\n\n{{% /notice %}}",
        # HTML
        "<details>\n\n    So $a=b$.\n\n</details>",
        '<script type="math/tex; mode=display">a=b</script>',
        "<d-math>a=b</d-math>",
    ],
)
def test_what_is_read(md, source):
    read = md(source + "\n\nand $c$")
    assert ([latex.replace("&", "") for latex in read.latex], read.problems) == (["a=b", "c"], [])
    assert isinstance(read.items[-2], type(read.formulas[-1])), "the block has ended"


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        (r"\\(a \\le \\{b\\}\\)", r"a\le\{b\}"),
        (r"\\(a \le b\\)", r"a\leb"),
        (r"$a \\le b$", r"a\leb"),
        (r"\\begin{align}a \le b\\end{align}", r"a\leb"),
        (r"\begin{aligned}a \le b\end{aligned}", r"\begin{aligned}a\leb\end{aligned}"),
        (r"\\[a \\le b \\\\ = c\\]", r"a\leb\\=c"),
        (r"$$a \le b \\cd = e$$", r"a\leb\\cd=e"),
    ],
)
def test_doubled_backslashes(md, source, latex):
    read = md(source)
    assert (read.latex, read.place_of(r"\le")) == ([latex], (1, source.index(r"\le") + 1))


@pytest.mark.parametrize(
    "source",
    [
        "%%\n\n$x=y$\n\n%%",
        "%% $x=y$ %%",
        "%% draft\n$x=y$ %%",
        "{% comment %}\n$x=y$\n{% endcomment %}",
        "{::comment}\n$$x=y$$\n{:/comment}",
        "{/* $x=y$ */}",
        "[//]: # ($x=y$)\n",
        "```{r}\ntitle('$x=y$')\n```\n",
        "```{code-cell} python\ntitle('$x=y$')\n```\n",
        "```{.python .input}\ntitle('$x=y$')\n```\n",
        "{% highlight python %}\ntitle('$x=y$')\n{% endhighlight %}",
        "{: .note }",
        pytest.param("<!--" + "$x=y$\n" * 20_000 + "-->", id="long"),
    ],
)
def test_comments_and_programs_leave_nothing(md, source):
    read = md(source + " $a=b$")
    assert (read.latex, read.words, read.problems) == (["a=b"], "", [])


@pytest.mark.parametrize(
    ("source", "may_hide_hypotheses"),
    [
        ("```\n$x=y$\n```", False),
        ("```latex\n\\[x=y\\]\n```", False),
        ("`$x=y$`", False),
        ("<pre>$$x=y$$</pre>", False),
        ("---\nabstract: $x=y$\n---", False),
        ("% $x=y$", False),
        ('<img alt="$x=y$">', False),
        ("    Assume that $x=y$", True),
        ("```whatever\n$x=y$\n```", True),
        ("```{eval-rst}\n.. math:: x=y\n```", True),
        ("<math><mi>x</mi><mo>=</mo><mi>y</mi></math>", True),
        ("![](https://latex.codecogs.com/svg?x=y)", True),
        (r"So \(x=y", True),
        (r"[tex]x \le y[/tex]", False),
    ],
)
def test_mathematics_that_is_passed_over_is_reported(md, source, may_hide_hypotheses):
    read = md(source + "\n\n$a=b$")
    (problem,) = read.of(Problem)
    assert (read.latex, problem.loses_text) == (["a=b"], may_hide_hypotheses)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("!!! note\n    a", "other"),
        ('!!! note "Lemma 2"\n    a', "theorem"),
        ("```{dropdown} Proof\na\n```", "proof"),
        ("```ad-note\ntitle: Exercise\na\n```", "exercise"),
        ("> [!question] Why\n> a", "exercise"),
        ("::: {#exr-one}\na\n:::", "exercise"),
        ('=== "Case 1"\n    a', "item"),
    ],
)
def test_the_kind_of_an_admonition(md, source, kind):
    assert [block.kind for block in md(source).of(Begin)] == [kind]


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ("\\begin{equation}\na=b (\\#eq:sq)\n\\end{equation} By \\@ref(eq:sq)", "sq"),
        ("$$a=b$$ {#eq-sq}\nBy @eq-sq", "eq-sq"),
        ("$$a=b$$ (eq:sq)\nBy {eq}`eq:sq`", "eq:sq"),
        ("```{math}\n:label: sq\na=b\n```\nBy {eq}`sq`", "sq"),
    ],
)
def test_labels(md, source, label):
    read = md(source)
    assert (read.latex, read.words) == (["a=b"], "By")
    assert (read.formulas[0].labels[0][0], read.of(Reference)[0].keys) == (label, (label,))


@pytest.mark.parametrize("comment", ["%% derivations: ignore %%", "% derivations: ignore"])
def test_any_comment_may_speak_to_the_checker(md, comment):
    assert [end.line for end in md(f"{comment}\n$a=b$").of(Directive)[0].covers] == [2, 2]


@pytest.mark.parametrize("form", ["$@$", "$$@$$", r"\[@\]", r"\begin{align}@\end{align}"])
def test_a_formula_may_be_long(md, form):
    long = "a+" * 6_000 + "a=b"
    read = md(form.replace("@", long))
    assert (read.latex, read.problems) == ([long], [])
