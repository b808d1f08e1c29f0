"""The blocks of a document as HTML, with its mathematics as MathML."""

from derivations.report import document as doc
from derivations.report.latex import RELATIONS
from derivations.report.mathml import plain, to_mathml
from derivations.terms import Term, to_text
from derivations.terms.latex import to_latex


def to_html(blocks: tuple[doc.Block, ...]) -> str:
    return "\n".join(map(_block, blocks))


def code(text: str) -> str:
    return f"<code>{plain(text)}</code>"


def math(term: Term, *, display: bool = False) -> str:
    return to_mathml(to_latex(term), display=display) or code(to_text(term))


def _inline(part: doc.Inline) -> str:
    match part:
        case Term():
            return math(part)
        case doc.Math():
            return to_mathml(part.latex) or code(part.text)
        case doc.Emphasis():
            return f"<em>{plain(part.text)}</em>"
        case doc.Code(text) | doc.Reference(text):
            return code(text)
    return plain(part)


def _prose(text: doc.Text) -> str:
    return "".join(map(_inline, text))


def _row(cell: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{cell}>{each}</{cell}>' for each in cells)}</tr>"


def _block(block: doc.Block) -> str:
    match block:
        case doc.Paragraph(text):
            return f"<p>{_prose(text)}</p>"
        case doc.Display(formulas, end):
            shown = ",&emsp;".join(math(formula, display=True) for formula in formulas)
            return f'<div class="display">{shown}{plain(end)}</div>'
        case doc.Chain(first, steps, end):
            rows = [
                [
                    math(first, display=True) if k == 1 else "",
                    to_mathml(RELATIONS[step.relation]) or "",
                    math(step.right, display=True) + plain(end if k == len(steps) else ""),
                    f"({_prose(step.reason)})" if step.reason else "",
                ]
                for k, step in enumerate(steps, 1)
            ]
            return f'<div class="display"><table>{"".join(_row("td", row) for row in rows)}</table></div>'
        case doc.Items(items, numbered):
            entries = "".join(f"<li>{_prose(item.lead)}{to_html(item.body)}</li>" for item in items)
            return f"<ol>{entries}</ol>" if numbered else f"<ul>{entries}</ul>"
        case doc.Table(header, body):
            lines = [_row("th", [*map(_prose, header)]), *(_row("td", [*map(_prose, row)]) for row in body)]
            return f'<div class="display"><table class="ruled">{"".join(lines)}</table></div>'
        case doc.Statement(kind, body, title):
            return f"<h4>{plain(f'{kind} ({title})' if title else kind)}</h4>{to_html(body)}"
        case doc.Argument(body, heading) | doc.Section(heading, body):
            return f"<h4>{plain(heading)}</h4>{to_html(body)}"
    return f"<p><em>{plain(block.heading)}.</em> {_prose(block.text)}</p>"
