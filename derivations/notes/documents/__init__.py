"""Files of notes, read into documents: prose, formulas with macros expanded, and structure."""
