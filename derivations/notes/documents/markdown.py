"""Reads Markdown, with the mathematics of MathJax, GitHub, Pandoc and MyST.

Formulas are found before the blocks are: a row of a display that begins with `+`, `>` or four blanks is
not a list, a quotation or code, though a CommonMark parser takes it for one.
"""

import html
import re
from bisect import bisect_right

from derivations.notes.documents.latex import LatexReader
from derivations.notes.documents.mathematics import UNCLOSED
from derivations.notes.documents.model import Formula, Heading, Position, Problem, Reference
from derivations.notes.documents.vocabulary import DISPLAYS, block_kind

#: How far to look for the end of a formula or a span of code. Looking further would make reading quadratic.
_REACH = 10_000
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_MARGIN = re.compile(r"(?P<quote>(?: {0,3}> ?)*)(?P<indent>[ \t]*)")
_FENCE = re.compile(r"(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}(?=[^~\n]*$)|:{3,})(?P<info>.*)", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_UNDERLINED = re.compile(r"([^\n$]+)\n {0,3}(={3,}|-{3,})[ \t]*$", re.MULTILINE)
_BULLET = re.compile(r"(?:[-+*]|\d{1,9}[.)])[ \t]+")
_RULE = re.compile(r"([-*_])(?:[ \t]*\1){2,}[ \t]*$|\[[^\]\n]+\]: \S+$", re.MULTILINE)
_INLINE = re.compile(
    rf"""(?P<line>\n)
    |(?P<comment><!--)
    |(?P<dollars>\$\$?)
    |(?P<bracket>\\\\?[\[(])
    |(?P<environment>\\begin\{{(?P<name>(?:{"|".join(DISPLAYS)})\*?)\}})
    |(?P<definition>\\(?:(?:re)?newcommand|providecommand|def|let|DeclareMathOperator)\b)
    |(?P<role>[:{{](?P<use>math|eq|eqref|eqlabel|label|numref|ref|cite[a-z:]*)[:}}]`(?P<key>[^`\n]*)`)
    |(?P<command>\\(?P<word>eqref|ref|cite[pt]?)\{{(?P<keys>[^{{}}\n]*)\}}|\[@(?P<source>[^\[\]\n]+)\])
    |(?P<code>`+|~~(?=\S)|<(?:code|pre|script|style|del|s)\b[^<>\n]*>)
    |\\(?P<escaped>[!-/:-@\[-`{{-~])
    |(?P<markup></?[A-Za-z][\w-]*(?:\s+[\w-]+=(?:"[^"\n]*"|'[^'\n]*'|\w+))*\s*/?>
        |\]\([^()\s]*(?:\ "[^"\n]*")?\)|!?\[(?=[^\[\]\n]*\]\()|https?://[^\s<>]+|(?<![\^{{])\*+|(?<!\w)_+|_+(?!\w))""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"\n[ \t>]*(?:\n|```)")
#: A blank line may stand in a display, but not with a sentence or a heading after it.
_PROSE_AGAIN = re.compile(
    r"\n[ \t>]*\n[ \t>]*(?:#|```|[^\W\d_]{2,},? (?:[^\W\d_]{2}|\$)|[^\W\d_]{4,}[,:.]?\s)"
)
_INLINE_END = re.compile(r"\\(?:text\w*|mbox)\{[^{}]*\}|\\.|(\$)", re.DOTALL)
_SIGNS = re.compile(r"[\\^_=<>≤≥]")
_ENTITIES = {"&lt;": "<   ", "&gt;": ">   ", "&amp;": "&    "}


class MarkdownReader:
    """Reads one file or one notebook cell. Its formulas go to `latex`, which keeps the macros."""

    def __init__(self, latex: LatexReader, text: str, file: str, cell: int | None = None) -> None:
        self._latex, self._builder = latex, latex.builder
        self._text, self._file, self._cell = text, file, cell
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._lists: list[int] = []  # The indentation of each open list.
        self._fences: list[str] = []  # What closes each open fenced block of prose.
        self._after_blank = True
        self._quoted = False
        #: In plain text, indented lines are not code.
        self._has_code = not file.lower().endswith(".txt")

    def read(self) -> None:
        self._builder.sources[self._file, self._cell] = tuple(self._text.split("\n"))
        front = _FRONT_MATTER.match(self._text)
        at = front.end() if front else 0
        while at < len(self._text):
            at = self._line(at)
        self._builder.end_all(self._position(len(self._text)))
        self._builder.words("\n\n", self._position(len(self._text)))

    def _position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset)
        return Position(self._file, line, offset - self._starts[line - 1] + 1, self._cell)

    def _line_end(self, offset: int) -> int:
        end = self._text.find("\n", offset)
        return len(self._text) if end < 0 else end

    def _line(self, start: int) -> int:
        """Read what begins on the line at `start`, and say where the next line to read begins."""
        text, builder, end = self._text, self._builder, self._line_end(start)
        margin = _MARGIN.match(text, start)
        at, indent = (margin.end(), len(margin["indent"].expandtabs(4))) if margin else (start, 0)
        self._quoted = bool(margin and margin["quote"])
        here, fresh = self._position(at), self._after_blank
        self._after_blank = True
        if at >= end or _RULE.match(text, at):
            builder.words("\n\n", here)
            return end + 1
        bullet, heading = _BULLET.match(text, at), _HEADING.match(text, at)
        if fresh or bullet or heading:
            self._close_lists(indent + bool(bullet), here)
        if fresh and indent >= 4 and self._has_code and not self._lists and text[at] not in "$\\<":
            return end + 1
        if fence := _FENCE.match(text, at):
            return self._fenced(fence, here)
        if heading:
            builder.add(Heading(len(heading[1]), re.sub(r"[*`$#]|\{#.*\}", "", heading[2]).strip(), here))
            builder.title_conditions(heading[2], here)
            return end + 1
        if fresh and not bullet and (title := _UNDERLINED.match(text, at)):
            builder.add(Heading(1 if title[2][0] == "=" else 2, title[1].strip(), here))
            return title.end() + 1
        if bullet:
            self._item(indent, here)
            at = bullet.end()
        self._after_blank = False
        if text.startswith("|", at) and text[at:end].rstrip().endswith("|"):
            builder.begin("row", "table", "table", here)
        at = self._inline(at)
        builder.end("row", here)
        return at

    def _close_lists(self, indent: int, here: Position) -> None:
        while self._lists and self._lists[-1] >= indent:
            self._lists.pop()
            self._builder.end("list", here)

    def _item(self, indent: int, here: Position) -> None:
        if self._lists and indent < self._lists[-1] + 2:
            self._builder.end("item", here)
        else:
            self._lists.append(indent)
            self._builder.begin("list", "list", "itemize", here)
        self._builder.begin("item", "item", "item", here)

    def _fenced(self, fence: re.Match[str], here: Position) -> int:
        marks, info, body = fence["fence"], fence["info"].strip(), fence.end() + 1
        if not info and self._fences and marks.startswith(self._fences[-1]):
            self._close_lists(0, here)
            self._fences.pop()
            self._builder.end("fence", here)
            return body
        named = re.match(r"\{?\s*[.#]?(?:prf:)?([A-Za-z]+)[^}]*\}?(.*)", info)
        name = named[1].lower() if named else ""
        is_prose = info.startswith("{") and (block_kind(name) != "other" or name in ("admonition", "tip"))
        if name != "math" and (marks[0] == ":" or is_prose):
            self._fences.append(marks)
            self._builder.begin("fence", block_kind(name), name, here, named[2].strip() if named else "")
            return body
        closing = re.compile(rf"^[ \t>]*{marks}{marks[0]}*[ \t]*$", re.MULTILINE).search(self._text, body)
        if closing is None:
            self._builder.report(Problem("this fenced block is never closed", here, loses_text=True))
            return len(self._text)
        if name == "math":
            options = re.compile(r"(?:[ \t]*:\w+:.*\n)*").match(self._text, body)
            self._formula(fence.start(), options.end() if options else body, closing.start(), display=True)
        else:
            self._builder.words("\n\n", here)
        return closing.end() + 1

    def _inline(self, at: int) -> int:
        """Read to the end of the line, and on if a formula or a comment crosses it."""
        while match := _INLINE.search(self._text, at):
            self._words(at, match.start())
            if match["line"]:
                self._builder.words(" ", self._position(match.start()))
                return match.end()
            at = self._special(match)
        self._words(at, len(self._text))
        return len(self._text)

    def _words(self, start: int, end: int) -> None:
        if start < end:
            self._builder.words(html.unescape(self._text[start:end]), self._position(start))

    def _special(self, match: re.Match[str]) -> int:
        start, end = match.span()
        here = self._position(start)
        if match["dollars"]:
            return self._display(start) if match[0] == "$$" else self._dollar(start)
        if match["bracket"]:
            return self._bracket(match)
        if match["comment"]:
            close = self._find("-->", end, paragraph=False, reach=10 * _REACH)
            if close is not None:
                self._latex.read_comment(self._text[end:close], self._position(end))
            return end if close is None else close + 3
        if match["environment"] or match["definition"]:
            return self._bare_latex(match)
        if match["code"]:
            tag = re.match(r"<(\w+)", match[0])
            closer = f"</{tag[1]}>" if tag else match[0]
            close = self._find(closer, end, paragraph=not tag)
            return end if close is None else close + len(closer)
        if match["use"] == "math":
            self._formula(start, *match.span("key"), display=False)
        elif match["role"] or match["command"]:
            use = match["use"] or match["word"] or "cite"
            keys = tuple((match["key"] or match["keys"] or match["source"] or "").split(","))
            if "cite" in use:
                self._builder.add(Reference("citation", keys, here))
            elif use != "eqlabel" or not self._builder.label_last_formula(keys[0]):
                self._builder.add(Reference("label" if "label" in use else "reference", keys, here))
        elif match["escaped"]:
            self._builder.words(match["escaped"], here)
        elif match[0].startswith("<"):
            self._builder.words(" " if re.match(r"</?(br|p|div|li|td)\b", match[0]) else "", here)
        return end

    def _paragraph_end(self, start: int) -> int:
        blank = _BLANK_LINE.search(self._text, start, start + _REACH)
        return blank.start() if blank else min(start + _REACH, len(self._text))

    def _find(self, closer: str, start: int, *, paragraph: bool, reach: int = _REACH) -> int | None:
        found = self._text.find(closer, start, start + reach)
        if found < 0 or (paragraph and _BLANK_LINE.search(self._text, start, found)):
            return None
        return found

    def _display(self, start: int) -> int:
        close = self._find("$$", start + 2, paragraph=False)
        if close is None or _PROSE_AGAIN.search(self._text, start, close):
            end = self._paragraph_end(start)
            here = self._position(start)
            self._builder.report(Problem(UNCLOSED, here))
            self._builder.add(Formula(self._text[start + 2 : end], True, here, here, problem=UNCLOSED))
            return max(end, start + 2)
        self._formula(start, start + 2, close, display=True)
        return close + 2

    def _dollar(self, start: int) -> int:
        text = self._text
        signs = _INLINE_END.finditer(text, start + 1, start + _REACH)
        close = next((match.start() for match in signs if match[1]), None)
        if close is None or _BLANK_LINE.search(text, start, close) or self._is_money(start, close):
            if re.match(r"\\[A-Za-z]|[A-Za-z]\s*[_^=<>]", text[start + 1 : start + 9]):
                self._builder.report(Problem(UNCLOSED, self._position(start), loses_text=True))
            self._words(start, start + 1)
            return start + 1
        ticks = close - start > 2 and text[start + 1] == text[close - 1] == "`"
        self._formula(start, start + 1 + ticks, close - ticks, display=False)
        return close + 1

    def _is_money(self, start: int, close: int) -> bool:
        inside, after = self._text[start + 1 : close], self._text[close + 1 : close + 2]
        if inside[:1].isdigit() and after.isdigit():
            return True
        loose = inside != inside.strip() or after.isalnum()
        wordy = re.search(r"(?<![\\\w{])[^\W\d_]{3,}[,.]? ", inside) is not None
        if inside[:1].isdigit() and inside[-1] in " \n(" and wordy and "\\" not in inside:
            return True
        return loose and wordy and not _SIGNS.search(inside)

    def _bracket(self, match: re.Match[str]) -> int:
        opener, (start, end) = match[0], match.span()
        closer = opener[:-1] + ("]" if opener[-1] == "[" else ")")
        close = self._find(closer, end, paragraph=True)
        if close is None or (opener[-1] == "[" and not _SIGNS.search(self._text, end, close)):
            self._words(end - 1, end)
            return end
        self._formula(start, end, close, display=opener[-1] == "[")
        return close + len(closer)

    def _bare_latex(self, match: re.Match[str]) -> int:
        start = match.start()
        if match["environment"]:
            closer = f"\\end{{{match['name']}}}"
            close = self._find(closer, start, paragraph=False)
            end = self._paragraph_end(start) if close is None else close + len(closer)
        else:
            end, limit = self._line_end(start), self._paragraph_end(start)
            while end < limit and self._text.count("{", start, end) > self._text.count("}", start, end):
                end = self._line_end(end + 1)
        self._latex.read_fragment(self._source(start, end), self._position(start))
        return end

    def _source(self, start: int, end: int) -> str:
        """LaTeX with the Markdown in it blanked out, so that every character keeps its column."""
        source = self._text[start:end]
        if self._quoted:
            margin = r"(?:(?<=\n)|\A)" if self._text[start - 1 : start] == "\n" else r"(?<=\n)"
            source = re.sub(margin + r"(?: {0,3}>)+", lambda match: " " * len(match[0]), source)
        source = re.sub("|".join(_ENTITIES), lambda match: _ENTITIES[match[0]], source)
        # What authors escape so that Markdown passes it on to MathJax.
        source = re.sub(r"(?<!\\)\\([*])", r" \1", source)
        source = re.sub(r"(\\text\w*\{[^{}]*\})|(?<!\\)\\_", lambda match: match[1] or " _", source)
        if r"\\{" in source and r"\\}" in source:
            source = re.sub(r"(?<!\\)\\(\\[{}])", r" \1", source)
        return re.sub(r"<!--(.*?)-->", r"%   \1   ", source)

    def _formula(self, opener: int, start: int, end: int, *, display: bool) -> None:
        source = self._source(start, end)
        self._latex.read_formula(source, self._position(start), self._position(opener), display=display)
