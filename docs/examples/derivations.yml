# Copy this file to .github/workflows/, and set DERIVATIONS_SOURCE below.
name: Check the mathematics

on: [push, pull_request]

permissions:
  contents: read

env:
  # Where derivations is installed from: a path in your repository, or git+URL@TAG.
  DERIVATIONS_SOURCE: ./tools/derivations

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install derivations
        run: python -m pip install "$DERIVATIONS_SOURCE"
      # The search passes over a copy of derivations itself.
      # Remove the dot to check only the `notes` of [tool.derivations].
      - name: Check the notes
        run: derivations check . --github --junit check.xml --sarif check.sarif --html check.html
      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: derivations
          path: |
            check.xml
            check.sarif
            check.html
