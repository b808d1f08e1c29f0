- id: derivations
  name: derivations check
  description: Find the false steps in lecture notes.
  entry: derivations check
  language: python
  files: (?i)\.(tex|ltx|md|markdown|qmd|rmd|ipynb)$
  # One run sees all the files, so that a chapter is read with its book. It starts its own workers.
  require_serial: true
