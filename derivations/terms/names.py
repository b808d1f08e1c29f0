"""The names of the Greek letters, which the reader and the printers share."""

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        (
            *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa"),
            *("lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi"),
            *("omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi"),
            "Omega",
        ),
        strict=True,
    )
)
#: Each name that is typeset as one letter, with its LaTeX command.
LETTERS = {name: name for name in (*GREEK.values(), "ell")} | {
    "epsilon": "varepsilon",
    "eps": "varepsilon",
    "lam": "lambda",
}
