"""Run the required conformance cases, as the README of their export describes.

    onesort conform --export cases
    python3 run_cases.py cases python3 "$PWD/sorter.py"

The command runs in a new folder, and gets an input and an output as its last arguments.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict


class Case(TypedDict):
    name: str
    required: bool
    files: list[str]
    inputs: list[str]
    output: str


def fault(folder: Path, case: Case, command: list[str]) -> str | None:
    """Run one case, and say what went wrong."""
    with tempfile.TemporaryDirectory() as work:
        for name in case["files"]:
            shutil.copy(folder / name, Path(work, name))
        arguments = [*command, *case["inputs"], case["output"]]
        status = subprocess.run(arguments, cwd=work, check=False).returncode
        output = Path(work, case["output"])
        if status != 0:
            return f"exit status {status}"
        if not output.is_file() or output.read_bytes() != (folder / "want").read_bytes():
            return "wrong output"
    return None


def main(export: Path, command: list[str]) -> int:
    manifest = json.loads((export / "manifest.json").read_bytes())
    if manifest["format"] != 1:
        sys.exit(f"cannot read format {manifest['format']}")
    cases: list[Case] = [case for case in manifest["cases"] if case["required"]]
    passed = 0
    for case in cases:
        if problem := fault(export / case["name"], case, command):
            print(f"FAIL {case['name']}: {problem}")
        else:
            passed += 1
    print(f"passed {passed} of {len(cases)} required cases of suite {manifest['suite']}")
    return 0 if cases and passed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
