"""Batch files as people save them."""

import json

import pytest

from derivations.api.batch_files import read_batch
from derivations.api.claims import Claim
from derivations.errors import InputError
from derivations.syntax import read_problem

RECORDS = [{"id": "a", "claim": "η*n ≥ 0", "given": ["η > 0", "n > 0"], "integer": ["n"]}, {"claim": "x < 1"}]
TEXT = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
PROBLEMS = [read_problem("eta*n >= 0", ["eta > 0", "n > 0"], "n"), read_problem("x < 1")]


def read(text):
    return read_batch(text if isinstance(text, bytes) else text.encode(), Claim())


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *(
            TEXT.replace("\n", ending)
            for ending in ("\r\n", "\r", "\n\n  \n", ",\n", "\n\ufeff", "\n# note\n")
        ),
        TEXT.strip(),
        f"```json\n// note\n{TEXT}```",
        json.dumps(RECORDS, indent=2),
        f"```json\n// note\n{json.dumps(RECORDS, indent=2)}\n```",
        TEXT.replace('"claim"', '"truth": true, "tier": "easy", " Claim"'),
        TEXT.replace('["n"]', '"n", "random": null').replace('"x < 1"', '"x < 1", "given": ""'),
    ],
    ids=lambda _: "",
)
def test_the_same_claims_however_they_are_saved(data):
    assert [claim.read() for claim in read(data)] == PROBLEMS


def test_a_missing_id_is_the_line_number():
    assert [claim.id for claim in read("\n" + TEXT)] == ["a", "3"]


def test_given_may_be_one_string():
    assert read('{"claim": "x > 0", "given": "x > 1"}')[0].read() == read_problem("x > 0", ["x > 1"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x > 0", "not JSON"),
        ('{"claim": "x > 0"', "not JSON"),
        ('{"claim": "x > 0",}', "comma"),
        ('"x > 0"', "not an object"),
        ('{"id": "a"}', "no `claim`"),
        ('{"claim": 3}', "must be text"),
        ('{"claim": "x > 0", "given": [["x > 1"]]}', "must be text"),
        ('{"claim": "x > 0", "id": {}}', "`id`"),
        ('{"claim": "x > 0", "id": NaN}', "not JSON"),
        ('{"claim": "x > 0", "given": "x > 1", "given": "x < 3"}', "twice"),
        ('{"claim": "x > 0", "gievn": ["x > 1"]}', "did you mean `given`"),
        ('{"claim": "x > 0", "assumptions": ["x > 1"]}', "did you mean `given`"),
        (r'{"claim": "x \le 1"}', "backslash"),
        (r'{"claim": "\theta > \rho"}', "backslash"),
        ('{"claim": "x² > 0"}'.encode("cp1252"), "UTF-8"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_line_spoils_only_itself(line, message):
    bad, good = read((line if isinstance(line, bytes) else line.encode()) + b'\n{"claim": "x < 1"}')
    with pytest.raises(InputError, match=message):
        bad.read()
    assert (bad.place, good.read()) == ("line 1", PROBLEMS[1])


def test_a_file_that_is_not_unicode_is_trusted_for_ascii_only():
    warnings = []
    text = '{"id": "Übung", "claim": "x < 1"}\n{"claim": "x < 1", "given": ["x ± 1 > 0"]}'
    good, bad = read_batch(text.encode("latin-1"), Claim(), warnings.append)
    assert (good.id, good.read()) == ("Übung", PROBLEMS[1])
    assert "not ASCII" in bad.defect
    assert warnings == ["this file is not Unicode, and was read as Windows-1252: save it as UTF-8"]


def test_a_broken_array_is_one_error():
    with pytest.raises(InputError, match=r"line [23]\)\n  help: remove the comma"):
        read('[\n{"claim": "x < 1"},\n]')


def test_a_data_set_is_refused_before_its_lines_are_read():
    with pytest.raises(InputError, match="at most 1,000,000 lines"):
        read("1\n" * 1_000_001)


def test_an_empty_file_is_refused():
    with pytest.raises(InputError, match="no claims"):
        read("\n \n")
