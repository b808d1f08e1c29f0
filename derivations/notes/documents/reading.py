"""From paths to documents: which reader takes a file, and which files belong together."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from derivations.errors import InputError
from derivations.notes.documents.builder import Builder
from derivations.notes.documents.directives import placed
from derivations.notes.documents.files import SUFFIXES, notes_in, read_text
from derivations.notes.documents.latex import LatexReader
from derivations.notes.documents.markdown import MarkdownReader
from derivations.notes.documents.model import Document, Position, Problem
from derivations.notes.documents.notebooks import text_cells
from derivations.notes.documents.statements import with_implicit_blocks

#: Makes a document of a path and its text.
Reader = Callable[[str, str], Document]

_MAIN = re.compile(r"^[ \t]*\\documentclass(?!.*\{subfiles\})", re.MULTILINE)
_LATEX = re.compile(r"^[ \t]*\\(documentclass|begin\{document\}|(sub)*section\*?\{)", re.MULTILINE)
_NAMED_ROOT = re.compile(
    r"^%\s*!\s*TeX\s+root\s*=\s*(.*\S)|\\documentclass\[(.*)\]\{subfiles\}", re.MULTILINE | re.IGNORECASE
)


def _is_latex(path: str, text: str) -> bool:
    name = path.lower()
    return name.endswith((".tex", ".ltx")) or (name.endswith(".txt") and _LATEX.search(text) is not None)


def read_document(path: str, text: str | None = None) -> Document:
    """One file with all that it includes. If `text` is given, it stands for the file's contents."""
    text = read_text(path) if text is None else text
    builder = Builder()
    latex = LatexReader(builder, path)
    if _is_latex(path, text):
        latex.read_file(path, text)
        builder.end_all(Position(path, text.count("\n") + 1, 1))
    elif path.lower().endswith(".ipynb"):
        for number, source in text_cells(text, path):
            MarkdownReader(latex, source, path, number).read()
    else:
        MarkdownReader(latex, text, path).read()
    builder.flush()
    items = with_implicit_blocks(placed(builder.items, builder.sources))
    return Document(path, tuple(items), builder.sources, consulted=latex.files.consulted)


def read_documents(paths: Iterable[str | os.PathLike[str]], read: Reader = read_document) -> list[Document]:
    """The documents in these files and folders. A file that another includes is read as part of that one.

    A named file that cannot be read raises `InputError`. One that is found in a folder gives a document
    that holds only the problem.
    """
    named = _files(paths)
    texts: dict[str, str] = {}
    documents: dict[str, Document] = {}
    for path in named:
        try:
            texts[path] = read_text(path)
            if path.lower().endswith(".ipynb"):
                documents[path] = read(path, texts.pop(path))
        except InputError as error:
            if named[path]:
                raise
            documents[path] = Document(path, (Problem(str(error), Position(path, 1, 1)),))
    wanted = frozenset(map(os.path.realpath, named))
    covered: set[str] = set()
    for path in sorted(texts, key=lambda path: (not _MAIN.search(texts[path]), r"\input" not in texts[path])):
        if os.path.realpath(path) in covered:
            continue
        document = _within_parent(path, texts[path], wanted, read) or read(path, texts[path])
        inside = _real_files(document)
        for included in (inside - covered) & wanted:
            documents.pop(included, None)
        covered |= inside
        documents[os.path.realpath(path)] = document
    order = {os.path.realpath(path): index for index, path in enumerate(named)}
    return [documents[key] for key in sorted(documents, key=lambda key: order[os.path.realpath(key)])]


def _files(paths: Iterable[str | os.PathLike[str]]) -> dict[str, bool]:
    """Each file once, and whether it was named itself."""
    found: dict[str, tuple[str, bool]] = {}
    for path in (os.fspath(each) for each in paths):
        if os.path.isdir(path):
            files = list(notes_in(path))
            if not files:
                raise InputError(f"there are no .tex, .md, .txt or .ipynb files in {path}")
        elif not os.path.exists(path):
            raise InputError(f"cannot read {path}: no such file or folder")
        elif path.lower().endswith(SUFFIXES):
            files = [path]
        else:
            raise InputError(f"cannot check {path}: notes are .tex, .md, .txt or .ipynb files")
        for file in files:
            found.setdefault(os.path.realpath(file), (file, file == path))
    return dict(found.values())


def _real_files(document: Document) -> set[str]:
    return {os.path.realpath(file) for file, _ in document.sources}


def _within_parent(path: str, text: str, wanted: frozenset[str], read: Reader) -> Document | None:
    """The book that a chapter belongs to, which has its macros. Only the wanted files are reported on."""
    if not _is_latex(path, text) or _MAIN.search(text):
        return None
    for candidate, source in _possible_parents(path, text):
        if os.path.realpath(candidate) not in wanted:
            document = read(candidate, source)
            if os.path.realpath(path) in _real_files(document):
                files = frozenset(file for file, _ in document.sources if os.path.realpath(file) in wanted)
                return replace(document, only=files)
    return None


def _possible_parents(path: str, text: str) -> Iterator[tuple[str, str]]:
    """The main file that a chapter names, or else those beside or above it that name the chapter."""
    folder, name = os.path.split(path)
    if root := _NAMED_ROOT.search(text):
        candidates = [os.path.join(folder, (root[1] or root[2]).removesuffix(".tex") + ".tex")]
    else:
        nearby = (folder or os.curdir, os.path.join(folder, os.pardir))
        candidates = [os.path.join(near, file) for near in nearby for file in _tex_files(near)]
    mention = re.compile(rf"[{{/ ]{re.escape(os.path.splitext(name)[0])}(\.tex)?[}}\s]")
    for candidate in map(os.path.normpath, candidates):
        try:
            source = read_text(candidate)
        except InputError:
            continue
        if root or (_MAIN.search(source) and mention.search(source)):
            yield candidate, source


def _tex_files(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".tex"))
    except OSError:
        return []
