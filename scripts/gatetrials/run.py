#!/usr/bin/env python3
"""Measure how often "onesort gate" is right, in live runs on a copy of HEAD.

Each kind of change in a trial is judged RUNS times. In all trials but the last,
two other processes keep the processors busy in bursts.

  mixed     ten benchmarks at the default threshold: a harmless edit, and one 10% slower
  fine      four single-threaded benchmarks at 1%: a harmless edit, and one 2% slower
  comments  six public modules: an edit to a comment
  modules   six public modules: a harmless edit, and a slow function planted in each
"""

import argparse
import json
import multiprocessing
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
SINGLE_THREADED = "Decode|SortInts|Match|Hash"
MIXED = SINGLE_THREADED + "|Count|Parallel|Sleep|Engine"

# Public modules: a file of each, a function in it that benchmarks call, and the
# steps of work, about a nanosecond each, that the trial plants there.
MODULES = {
    "github.com/tidwall/gjson@v1.22.1": ("gjson.go", "func Valid(json string) bool {", 200),
    "github.com/google/btree@v1.1.3": ("btree_generic.go", "func (t *BTreeG[T]) Get(key T) (_ T, _ bool) {", 60),
    "github.com/cespare/xxhash/v2@v2.3.0": ("xxhash.go", "func (d *Digest) Write(b []byte) (n int, err error) {", 20),
    "github.com/julienschmidt/httprouter@v1.3.0": ("router.go", "func (r *Router) allowed(path, reqMethod string) (allow string) {", 40),
    "github.com/valyala/fastjson@v1.6.10": ("validate.go", "func Validate(s string) error {", 100),
    "go.uber.org/zap@v1.28.0": ("logger.go", "func (log *Logger) check(lvl zapcore.Level, msg string) *zapcore.CheckedEntry {", 60),
}
PLANTED = """//go:noinline
func planted(steps int) (x uint64) {
	for i := 0; i < steps; i++ {
		x = x*x + 1
	}
	return x
}

"""


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def work_in_bursts() -> None:
    while True:
        end = time.monotonic() + random.uniform(0.2, 2)
        while time.monotonic() < end:
            bytes(bytearray(8 << 20))  # this also empties the caches
        time.sleep(random.uniform(0.2, 2))


@contextmanager
def busy_machine(processes: int) -> Iterator[None]:
    workers = [multiprocessing.Process(target=work_in_bursts, daemon=True) for _ in range(processes)]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.terminate()


@contextmanager
def edited(path: Path, old: str, new: str) -> Iterator[None]:
    text = path.read_text()
    if old not in text:
        raise ValueError(f"{path} has no {old!r}")
    path.write_text(text.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(text)


def harmless_code() -> str:
    """Return Go code that is linked and never runs, and so moves what does."""
    body = "".join(f"println({n}); " for n in range(random.randint(1, 40)))
    return f"var neverSet bool\n\nfunc init() {{ if neverSet {{ {body} }} }}\n\n"


class Tally:
    """Runs the gate, and counts the outcomes of each kind of change."""

    def __init__(self, onesort: Path, keep: Path | None) -> None:
        self.onesort, self.keep = onesort, keep
        self.runs: dict[str, list[tuple[str, float]]] = defaultdict(list)

    def gate(self, kind: str, folder: Path, *flags: str) -> Any:
        start = time.monotonic()
        command = [str(self.onesort), "gate", "--base", "HEAD", "--json", *flags]
        done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
        seconds = time.monotonic() - start
        if not done.stdout:
            raise RuntimeError(done.stderr)
        report = json.loads(done.stdout)
        self.runs[kind].append((report["verdict"], seconds))
        names = {c["name"] for c in report["comparisons"] if c["verdict"] == report["verdict"] != "pass"}
        print(f"{kind}: {report['verdict']} in {seconds:.0f} s", *sorted(names)[:5], flush=True)
        if self.keep:
            (self.keep / f"{kind} {len(self.runs[kind])}.json").write_text(done.stdout)
        return report

    def print(self) -> None:
        print("\n| Change | Passes | Fails | Cannot judge | Median time | Longest |\n|---|--:|--:|--:|--:|--:|")
        for kind, runs in self.runs.items():
            n, times = Counter(verdict for verdict, _ in runs), [seconds for _, seconds in runs]
            print(f"| {kind} | {n['pass']} | {n['regression']} | {n['undecided']} | {statistics.median(times):.0f} s | {max(times):.0f} s |")


def nanoseconds(folder: Path, pattern: str) -> dict[str, float]:
    """Return the median time of each benchmark, as go test measures it."""
    output = run(folder, "go", "test", "-p=1", "-run=^$", "-bench", pattern, "-benchtime=100ms", "-count=5", "./...")
    times = defaultdict(list)
    for name, value in re.findall(r"^(Benchmark[\w/]+)\S*\s+\d+\s+([\d.]+) ns/op", output, re.MULTILINE):
        times[name].append(float(value))
    return {name: statistics.median(values) for name, values in times.items()}


def own_trial(tally: Tally, folder: Path, args: argparse.Namespace, pattern: str, percent: int, *flags: str) -> None:
    times = nanoseconds(folder, pattern + "|Spin")
    step = times.pop("BenchmarkSpin") / 100_000
    victims = random.sample(list(times), len(times))
    line = "// planted gives"
    with busy_machine(args.load):
        for n in range(args.runs):
            with edited(folder / "work.go", line, harmless_code() + line):
                tally.gate(f"{args.trial}, harmless", folder, "--bench", pattern, *flags)
                victim = victims[n % len(victims)]
                steps = round(times[victim] * percent / 100 / step)
                with edited(folder / "work.go", "map[string]int{}", f'map[string]int{{"{victim}": {steps}}}'):
                    print("slowing", victim)
                    tally.gate(f"{args.trial}, {percent}% slower", folder, "--bench", pattern, *flags)


def fetch(module: str, scratch: Path) -> Path:
    """Return a new git repository that holds a module."""
    source = json.loads(run(scratch, "go", "mod", "download", "-json", module))["Dir"]
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(source, folder, dirs_exist_ok=True)
    run(folder, "chmod", "-R", "u+w", ".")
    run(folder, "git", "init", "--quiet")
    run(folder, "go", "mod", "tidy")
    run(folder, "git", "add", ".")
    run(folder, "git", "-c", "user.name=trial", "-c", "user.email=trial@example.com", "commit", "--quiet", "-m", module)
    return folder


def module_trial(tally: Tally, scratch: Path, args: argparse.Namespace) -> None:
    for module, (file, function, steps) in MODULES.items():
        if args.only not in module:
            continue
        name, folder = module.split("@")[0].removesuffix("/v2").split("/")[-1], fetch(module, scratch)
        for _ in range(args.runs):
            if args.trial == "comments":
                with busy_machine(args.load), edited(folder / file, function, function + "\n// A comment."):
                    tally.gate(f"{name}, a comment", folder)
                continue
            with edited(folder / file, function, harmless_code() + function):
                tally.gate(f"{name}, harmless", folder)
            with edited(folder / file, function, f"{PLANTED}{function}\nplanted({steps})"):
                report = tally.gate(f"{name}, slower", folder)
            slower = [c for c in report["comparisons"] if c["verdict"] == "regression" and c["unit"] == "sec/op"]
            named = [c for c in slower if c.get("causes") and c["causes"][0]["function"].endswith(".planted")]
            print(f"the planted function is named first in {len(named)} of {len(slower)} regressions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["mixed", "fine", "comments", "modules"])
    parser.add_argument("runs", type=int, metavar="RUNS")
    parser.add_argument("--load", type=int, default=2, help="the number of busy processes")
    parser.add_argument("--keep", type=Path, help="a folder for the gate's reports")
    parser.add_argument("--only", default="", help="a part of the name of one module")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(PROJECT, "go", "build", "-o", scratch / "onesort", "./cmd/onesort")
        run(scratch, "git", "clone", "--quiet", PROJECT, "project")
        tally, folder = Tally(scratch / "onesort", args.keep), scratch / "project/scripts/gatetrials"
        if args.trial == "mixed":
            own_trial(tally, folder, args, MIXED, 10)
        elif args.trial == "fine":
            own_trial(tally, folder, args, SINGLE_THREADED, 2, "--threshold", "1%")
        else:
            module_trial(tally, scratch, args)
        tally.print()


if __name__ == "__main__":
    main()
