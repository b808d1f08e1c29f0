"""Reads Markdown, as GitHub, Jupyter, Pandoc, Quarto, bookdown, MyST, MkDocs, Obsidian, Jekyll and Hugo do.

Formulas are found before the blocks are: a row of a display that begins with `+`, `>` or four blanks is
not a list, a quotation or code, though a CommonMark parser takes it for one.

Whatever is passed over goes through `Page.pass_over`, which reports any mathematics in it. Only comments
and code in a named programming language do not.
"""

from derivations.notes.documents.markdown.blocks import MarkdownReader

__all__ = ["MarkdownReader"]
