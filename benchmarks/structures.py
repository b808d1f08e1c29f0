"""`prove` on claims with sums, suprema, signs, norms and unknown functions. Exit status 1 if one is wrong.

python benchmarks/structures.py [TIMEOUT]
"""

import json
import sys
from pathlib import Path
from statistics import median

from derivations import prove

FILE = Path(__file__).parent / "claims/structures.jsonl"


def main(timeout: float) -> int:
    cases = [json.loads(line) for line in FILE.read_text().splitlines()]
    records = [{key: value for key, value in case.items() if key != "truth"} for case in cases]
    results = prove(records, timeout=timeout, jobs=1)
    wrong = 0
    for truth, right in ((True, "proved"), (False, "refuted")):
        found = [result for case, result in zip(cases, results, strict=True) if case["truth"] is truth]
        missed = [result for result in found if result.verdict != right]
        print(f"{len(found) - len(missed)} of {len(found)} {'true' if truth else 'false'} claims {right}")
        for result in missed:
            print(f"    {result.id}: {result.verdict}")
        wrong += sum(result.verdict != "unknown" for result in missed)
    print(f"median {median(result.seconds for result in results):.2f} s")
    return int(wrong > 0)


if __name__ == "__main__":
    raise SystemExit(main(float(sys.argv[1]) if sys.argv[1:] else 10))
