# Copy this file to .github/workflows/, and set the repository variable DERIVATIONS_SOURCE to where
# derivations is installed from: git+URL@TAG, or a path in your repository such as ./tools/derivations.
name: Check the mathematics

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install derivations
        env:
          SOURCE: ${{ vars.DERIVATIONS_SOURCE }}
        run: python -m pip install "${SOURCE:?set the repository variable DERIVATIONS_SOURCE}"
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
