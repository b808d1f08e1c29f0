"""Test cases as JUnit XML, in the part of the format that Ant's schema and Jenkins's both accept."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from derivations.report.printable import printable


@dataclass(frozen=True)
class Case:
    """One test. It is a `failure` or an `error` only if it makes the command fail."""

    group: str
    name: str
    outcome: Literal["passed", "failure", "error", "skipped"] = "passed"
    #: What became of it in a word, in a line, and in full.
    kind: str = ""
    message: str = ""
    details: str = ""
    seconds: float = 0


def to_junit(command: str, cases: Sequence[Case], seconds: float, warnings: Sequence[str] = ()) -> bytes:
    """The report on a run that has just ended, and took `seconds`."""
    tally = Counter(case.outcome for case in cases)
    root = ElementTree.Element("testsuites")
    suite = _add(
        root,
        "testsuite",
        name=f"derivations {command}",
        package="derivations",
        id="0",
        hostname="localhost",
        timestamp=time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - seconds)),
        time=f"{seconds:.3f}",
        tests=str(len(cases)),
        failures=str(tally["failure"]),
        errors=str(tally["error"]),
        skipped=str(tally["skipped"]),
    )
    _add(suite, "properties")
    seen = Counter[tuple[str, str]]()
    for case in cases:
        seen[case.group, case.name] += 1  # CI servers merge tests of one name, which could hide a failure.
        name = f"{case.name} ({n})" if (n := seen[case.group, case.name]) > 1 else case.name
        test = _add(suite, "testcase", classname=case.group, name=name, time=f"{case.seconds:.3f}")
        if case.outcome == "skipped":
            _add(test, "skipped", message=case.message)
        elif case.outcome != "passed":
            _add(test, case.outcome, case.details, type=case.kind, message=case.message)
    _add(suite, "system-out")
    _add(suite, "system-err", "\n".join(warnings))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _add(parent: ElementTree.Element, tag: str, text: str = "", /, **attributes: str) -> ElementTree.Element:
    """XML cannot hold control characters, even escaped."""
    element = ElementTree.SubElement(parent, tag, {key: printable(v) for key, v in attributes.items()})
    element.text = "\n".join(map(printable, text.split("\n")))
    return element
