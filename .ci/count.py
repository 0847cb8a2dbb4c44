"""Prints CI's closing lines from a folder of JUnit reports and the other checks' statuses. Fails if any did."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main(folder: str) -> int:
    counts: Counter[str] = Counter()
    for line in Path(folder, "checks.txt").read_text().splitlines():
        status, name = line.split(maxsplit=1)
        counts["passed" if status == "0" else "failed"] += 1
        if status != "0":
            print(f"FAILED: {name}")
    for report in sorted(Path(folder).glob("*.xml")):
        for case in ElementTree.parse(report).iter("testcase"):
            result = outcome(case)
            counts[result] += 1
            if result != "passed":
                print(f"{result.upper()} in {report.stem}: {case.get('classname')}::{case.get('name')}")
    print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
