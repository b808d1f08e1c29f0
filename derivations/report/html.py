"""The blocks of a document as HTML, with its mathematics as MathML."""

from collections.abc import Mapping

from derivations.report import document as doc
from derivations.report.latex import RELATIONS
from derivations.report.mathml import plain, to_mathml
from derivations.terms import Term, to_text
from derivations.terms.latex import to_latex


def to_html(document: doc.Document) -> str:
    return _Writer(dict(document.notation)).blocks(document.body)


def code(text: str) -> str:
    return f"<code>{plain(text)}</code>"


def math(term: Term, notation: Mapping[str, str] | None = None, *, display: bool = False) -> str:
    return to_mathml(to_latex(term, notation), display=display) or code(to_text(term))


def _row(cell: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{cell}>{each}</{cell}>' for each in cells)}</tr>"


class _Writer:
    def __init__(self, notation: Mapping[str, str]) -> None:
        self.notation = notation

    def displayed(self, term: Term) -> str:
        return math(term, self.notation, display=True)

    def inline(self, part: doc.Inline) -> str:
        match part:
            case Term():
                return math(part, self.notation)
            case doc.Math():
                return to_mathml(part.latex) or code(part.text)
            case doc.Emphasis():
                return f"<em>{plain(part.text)}</em>"
            case doc.Code(text) | doc.Reference(text):
                return code(text)
        return plain(part)

    def prose(self, text: doc.Text) -> str:
        return "".join(map(self.inline, text))

    def blocks(self, blocks: tuple[doc.Block, ...]) -> str:
        return "\n".join(map(self.block, blocks))

    def block(self, block: doc.Block) -> str:
        match block:
            case doc.Paragraph(text):
                return f"<p>{self.prose(text)}</p>"
            case doc.Display(formulas, end):
                shown = ",&emsp;".join(self.displayed(formula) for formula in formulas)
                return f'<div class="display">{shown}{plain(end)}</div>'
            case doc.Chain(first, steps, end):
                rows = [
                    [
                        self.displayed(first) if k == 1 else "",
                        to_mathml(RELATIONS[step.relation]) or "",
                        self.displayed(step.right) + plain(end if k == len(steps) else ""),
                        f"({self.prose(step.reason)})" if step.reason else "",
                    ]
                    for k, step in enumerate(steps, 1)
                ]
                return f'<div class="display"><table>{"".join(_row("td", row) for row in rows)}</table></div>'
            case doc.Items(items, numbered):
                entries = "".join(
                    f"<li>{self.prose(item.lead)}{self.blocks(item.body)}</li>" for item in items
                )
                return f"<ol>{entries}</ol>" if numbered else f"<ul>{entries}</ul>"
            case doc.Table(header, body):
                lines = [
                    _row("th", [*map(self.prose, header)]),
                    *(_row("td", [*map(self.prose, row)]) for row in body),
                ]
                return f'<div class="display"><table class="ruled">{"".join(lines)}</table></div>'
            case doc.Statement(kind, body, title):
                return f"<h4>{plain(f'{kind} ({title})' if title else kind)}</h4>{self.blocks(body)}"
            case doc.Argument(body, heading) | doc.Section(heading, body):
                return f"<h4>{plain(heading)}</h4>{self.blocks(body)}"
        return f"<p><em>{plain(block.heading)}.</em> {self.prose(block.text)}</p>"
