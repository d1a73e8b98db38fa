#!/usr/bin/env python3
"""Print the CPU time of unusual jobs, each beside its plain counterpart, as Markdown.

Usage: results/sidepaths.py ONESORT [SAMPLES]

All files are on a memory file system, so it needs Linux.
"""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BOUND = 3
SUM = "-k 1 --value 2 --reduce sum --memory 32M"
PARTS = "sort plain.tsv --memory 32M --output-dir out --partitions 10000"
TOO_BAD = "sort bad.tsv --bad-rows rejects -o out"
SORT, CAPPED, HALF = "sort plain.tsv -o out", "sort plain.tsv --memory 32M -o out", "sort half.tsv -o out"

# What is unusual, its command, and the plain counterpart's.
PATHS = [
    ("10,000 one-row `.zst` files", "sort zst -o out", "sort gz -o out"),
    ("The same at 32M", "sort zst --memory 32M -o out", "sort gz --memory 32M -o out"),
    ("Checking sums at 32M", f"check plain.tsv plain.sums {SUM}", f"sort plain.tsv {SUM} -o out"),
    ("The same with negative terms", f"check signed.tsv signed.sums {SUM}", f"sort signed.tsv {SUM} -o out"),
    ("50 MB of rows with only separators, above the first record", "sort blank.tsv -o out", HALF),
    ("5.9M bad rows, which end the job at the 1% cap", TOO_BAD, HALF),
    ("Nearly 1% of bad rows, set aside", "sort mixed.tsv --bad-rows rejects -o out", SORT),
    ("10,000 range partitions at 32M", PARTS, CAPPED),
    ("10,000 hash partitions at 32M", PARTS + " --partitioner hash", CAPPED),
    ("A split size of 1000", SORT + " --split-size 1000", SORT),
    ("An output separator of several bytes", SORT + " -D 'mapreduce.output.textoutputformat.separator= => '", SORT),
]


def cpu_time(onesort: Path, arguments: str) -> float:
    """Run onesort, check its exit status, and return its user and system time."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").unlink(missing_ok=True)
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen([onesort, *shlex.split(arguments)], stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) != (2 if arguments == TOO_BAD else 0):
            log.seek(0)
            sys.exit(f"onesort {arguments}: {log.read().decode()}")
    return usage.ru_utime + usage.ru_stime


def make_inputs(onesort: Path) -> None:
    for name, flags in {"plain": "--rows 10M", "half": "--rows 5M", "signed": "--rows 10M --shape uniform"}.items():
        cpu_time(onesort, f"gen {flags} -o {name}.tsv")
    for name in ("plain", "signed"):
        cpu_time(onesort, f"sort {name}.tsv {SUM} -o {name}.sums")
    row = b"1010037\t100\n"
    Path("row.tsv").write_bytes(row)
    Path("blank.tsv").write_bytes(b"\t\n" * 25_000_000 + row)
    Path("bad.tsv").write_bytes(row * 1000 + b"1010037\tx\n" * 5_900_000)
    with Path("plain.tsv").open("rb") as rows, Path("mixed.tsv").open("wb") as mixed:
        while some := rows.readlines(1200):
            mixed.writelines([*some, b"1010037\tx\n"])
    for suffix in ("zst", "gz"):
        cpu_time(onesort, f"sort row.tsv --keep-line -o row.{suffix}")
        Path(suffix).mkdir()
        for n in range(10_000):
            shutil.copyfile(f"row.{suffix}", f"{suffix}/{n}.{suffix}")


def main() -> None:
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    onesort, samples = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) == 3 else 6
    print("# Side paths\n")
    print(f"Each job should take at most {BOUND} times the CPU time of its plain counterpart. The two take turns, and the times are")
    print(f"medians of {samples} samples. `plain.tsv` has 10M rows and `half.tsv` 5M. [sidepaths.py](sidepaths.py) makes this table.\n")
    print("| Job | CPU time | Counterpart | Its CPU time | Ratio | Verdict |\n|---|--:|---|--:|--:|---|")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        os.chdir(scratch)
        make_inputs(onesort)
        for title, unusual, plain in PATHS:
            pairs = [(cpu_time(onesort, unusual), cpu_time(onesort, plain)) for _ in range(samples)]
            slow, fast = (statistics.median(side) for side in zip(*pairs, strict=True))
            verdict = "met" if slow <= BOUND * fast else "missed"
            print(f"| {title} | {slow:.2f} s | `{plain}` | {fast:.2f} s | {slow / fast:.1f}× | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
