"""Files of notes, read into documents: prose, formulas with macros expanded, and structure."""

from derivations.notes.documents.reading import read_document, read_documents

__all__ = ["read_document", "read_documents"]
