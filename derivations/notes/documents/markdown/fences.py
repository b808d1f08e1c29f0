"""What a fenced block or an admonition holds, as told by the words that open it."""

import re
from functools import cache
from typing import Literal, NamedTuple

from derivations.notes.documents.model import BlockKind
from derivations.notes.documents.vocabulary import block_kind

#: "listing" is source text that is shown as it is, and "unknown" may be anything.
Content = Literal["prose", "math", "latex", "include", "code", "listing", "unknown"]

_INFO = re.compile(r"(?P<brace>\{)?\s*(?P<mark>[.#=]|ad-)?(?:prf:)?(?P<name>[\w+#-]*)(?(brace)[^}]*\}?)")
_ATTRIBUTE = re.compile(r"""\b(?:name|title)\s*=\s*(["'])(.*?)\1""")
_CHILD = re.compile(r"""\bchild\s*=\s*["']([^"']+)""")
_MATH = ("math", "katex", "mathjax", "amsmath")
_TEX = ("latex", "tex", "beamer")
_LISTINGS = ("", "text", "txt", "plain", "plaintext", "none", "markdown", "md", "myst", "rst", "html", *_TEX)
#: Directives and engines that hold code, and are not named after a language.
_CODE = (
    "code code-block code-cell sourcecode literalinclude mermaid dot graphviz tikz ojs toctree bibliography"
)


class Opening(NamedTuple):
    content: Content
    name: str
    #: Where the title, or the directive's argument, begins in the opening words.
    rest: int
    #: A title or a file that is given as an attribute.
    attribute: str = ""


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases)


def opening(marks: str, info: str) -> Opening:
    """`info` follows the fence's `marks`. A directive is prose unless it is known to be something else."""
    match = _INFO.match(info)
    assert match is not None
    name, rest = match["name"].lower(), match.end()
    if child := _CHILD.search(info):
        return Opening("include", name, rest, child[1])
    if name == "include" and match["brace"]:
        return Opening("include", name, rest, info[rest:].strip())
    if name in _MATH:
        return Opening("math", name, rest if match["brace"] else len(info))
    if match["mark"] == "=" or (name == "raw" and match["brace"]):
        language = info[rest:].strip().lower() or name
        content: Content = "latex" if language in _TEX else "prose" if language == "html" else "unknown"
        return Opening(content, "raw", len(info))
    title = match_title[2] if (match_title := _ATTRIBUTE.search(info)) else ""
    if name in _CODE.split():
        return Opening("code", name, rest)
    if marks[0] in ":/" or match["mark"] == "ad-" or (match["brace"] and block_kind(name) != "other"):
        return Opening("prose", name, rest, title)
    if name in _LISTINGS:
        return Opening("listing", name, rest)
    if name in _languages():
        return Opening("code", name, rest)
    is_directive = match["brace"] and not match["mark"] and name != "eval-rst"
    return Opening("prose" if is_directive else "unknown", name, rest, title)


def admonition_kind(name: str, title: str) -> tuple[BlockKind, str]:
    """Its kind and name. A note only sets text off, and its title may say what it is, as in "Lemma 2"."""
    first = re.match(r"[\W\d]*([^\W\d_]*)", title)
    for words in (name.partition("-")[0], first[1].lower() if first else "", name):
        if (kind := block_kind(words)) not in ("other", "list") and not words.endswith("note"):
            return kind, words
    # Tabs show alternatives, so what one of them assumes ends with it.
    return "item" if name in ("tab", "tab-item") else "other", name
