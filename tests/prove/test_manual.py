"""The examples in the manual work."""

import re
from pathlib import Path

from derivations.api.batch_files import read_batch
from derivations.api.claims import Claim
from derivations.kernel.certificates import from_certificate

MANUAL = (Path(__file__).parents[2] / "docs" / "prove.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_python_example():
    names = {}
    exec(examples("python")[0], names)
    assert len(names["results"]) == 2


def test_the_batch_file_and_the_certificate():
    batch, certificate = examples("json")
    claims = [str(claim.read().claim) for claim in read_batch(batch.encode(), Claim())]
    assert claims[1:] == ["n^2 >= n", "E[x]^2 <= E[x^2]"]
    assert str(from_certificate(certificate).problem.claim) == "x^2 >= 0"
