"""Prints CI's closing line from a folder of JUnit reports and the counts of the other checks. Fails if any did."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main(folder: str, checks_passed: str, checks_failed: str) -> int:
    counts = Counter(passed=int(checks_passed), failed=int(checks_failed))
    for report in Path(folder).glob("*.xml"):
        counts.update(map(outcome, ElementTree.parse(report).iter("testcase")))
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
