"""Times each row from file to file, beside its peer, on simulated data.

Arguments choose sizes (small, usual, tenfold) and rows, by a name or by its start up to a dash;
the default is all. The row `live` is tests/bench/live. Short work is repeated and its best time
shown. Our times include starting the programs and loading models and weights; the peers' do not.
MB is the peak resident memory of the largest process, and growth is tenfold over usual.
A missed target is marked SHORT; only a failure or a disagreement with the peer gives status 1.
"""

import importlib.metadata
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from speed_rows import INPUTS, ROWS, SIZES, Row
from speed_timing import best_time

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LINE = "{:21} {:8} {:19} {:>8} {:>6} {:>8} {:>7} {:>7}  {:21} {}"
FLAT_MEMORY_GROWTH = 1.25


@dataclass
class Measure:
    seconds: float
    megabytes: float
    note: str = ""


def check_run(words: list[str], **options: object) -> str:
    done = subprocess.run(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(words)}\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def words_of(command: str) -> list[str]:
    words = shlex.split(command)
    if words[0] in ("speed_data", "seeded_weights"):
        return [sys.executable, "-m", *words]
    return ["bash", "-o", "pipefail", "-c", command] if re.search("[|<]", command) else words


class Bench:
    """Runs commands in the current directory, and makes each input once."""

    def __init__(self) -> None:
        self.made: dict[str, str] = {}

    def expand(self, template: str, size: str) -> str:
        def fill(match: re.Match[str]) -> str:
            if "|" in match[1]:
                return match[1].split("|")[SIZES.index(size)]
            command = self.expand(INPUTS[match[1]], size)
            if command not in self.made:
                with open("input", "wb") as out:
                    check_run(words_of(command), stdout=out)
                self.keep("input", command, match[1])
            return self.made[command]

        return re.sub(r"\{([^{}]+)\}", fill, template)

    def keep(self, path: str, command: str, name: str) -> None:
        self.made[command] = f"{len(self.made)}-{name}"
        os.rename(path, self.made[command])

    def time_ours(self, command: str) -> Measure:
        words = ["/usr/bin/time", "--format=%M", "--output=peak", *words_of(command)]
        outputs: list[pathlib.Path] = []

        def run() -> None:  # into a new file each time, since emptying the last one is slow
            outputs.append(pathlib.Path(f"ours-{len(outputs)}"))
            with outputs[-1].open("wb") as out:
                check_run(words, stdout=out)

        seconds, _ = best_time(run)
        outputs.pop().rename("ours")
        for output in outputs:
            output.unlink()
        return Measure(seconds, int(pathlib.Path("peak").read_text()) / 1024)

    def time_peer(self, call: str) -> Measure:
        function, *arguments = shlex.split(call)
        plain = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        words = [sys.executable, "-m", "speed_peer", function, "ours", *arguments]
        return Measure(**json.loads(check_run(words, env=plain, stdout=subprocess.PIPE)))

    def time(self, row: Row, size: str) -> tuple[Measure, Measure | None]:
        command, call = self.expand(row.command, size), self.expand(row.peer, size)
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cores)} if row.one_core else cores)
        try:
            ours = self.time_ours(command)
            peer = self.time_peer(call) if call else None
        finally:
            os.sched_setaffinity(0, cores)
        if row.command in INPUTS.values() and command not in self.made:
            self.keep("ours", command, row.name)
        return ours, peer

    def line(self, row: Row, size: str, earlier: dict[str, Measure]) -> str:
        ours, peer = self.time(row, size)
        earlier[size] = ours
        targets: dict[str, bool] = {}
        versus, notes = ["", "", ""], []
        if peer:
            ratio = peer.seconds / ours.seconds
            versus = [f"{peer.seconds:.3g}", f"{peer.megabytes:.0f}", f"{ratio:.2f}x"]
            notes.append(peer.note)
            targets |= {f"{row.ratio}x": ratio >= row.ratio} if row.ratio else {}
        if limit := self.expand(row.seconds, size):
            targets[f"{limit} s"] = ours.seconds <= float(limit)
        if row.megabytes:
            targets[f"{row.megabytes} MB"] = ours.megabytes <= row.megabytes
        if size == "tenfold" and (usual := earlier.get("usual")):
            time, memory = ours.seconds / usual.seconds, ours.megabytes / usual.megabytes
            notes.append(f"growth {time:.1f}x time, {memory:.1f}x memory")
            targets |= {"flat MB": memory <= FLAT_MEMORY_GROWTH} if row.flat_memory else {}
        verdict = ", ".join(target + ("" if met else " SHORT") for target, met in targets.items())
        own = self.expand(row.work, size), f"{ours.seconds:.3g}", f"{ours.megabytes:.0f}"
        return LINE.format(row.name, size, *own, *versus, verdict, "; ".join(notes)).rstrip()


def is_named(name: str, word: str) -> bool:
    return f"{name}-".startswith(f"{word}-")


def print_heading() -> None:
    names = re.findall(r"model name\s*: (.*)", pathlib.Path("/proc/cpuinfo").read_text())
    print(f"{(names or [os.uname().machine])[0]}, {len(os.sched_getaffinity(0))} cores")
    peers = (HERE / "speed-peers.txt").read_text().split()
    print(", ".join(f"{name} {importlib.metadata.version(name)}" for name in peers), end="\n\n")
    titles = "row", "size", "work", "seconds", "MB", "peer's s", "its MB", "ratio", "target", "peer"
    print(LINE.format(*titles), flush=True)


def run_rows(rows: list[Row], sizes: list[str]) -> bool:
    bench, ok = Bench(), True
    for row in rows:
        earlier: dict[str, Measure] = {}
        for size in (size for size in row.sizes if size in sizes):
            try:
                print(bench.line(row, size, earlier), flush=True)
            except RuntimeError as failure:
                print(f"{row.name} {size} FAILED: {failure}", flush=True)
                ok = False
    return ok


def main(arguments: list[str]) -> int:
    names = [row.name for row in ROWS] + ["live"]
    words = [word for word in arguments if word not in SIZES]
    if not all(any(is_named(name, word) for name in names) for word in words):
        print(f"Usage: speed [SIZE]... [ROW]...\n{__doc__}\nRows:", *names)
        return 0 if words == ["--help"] else 2
    chosen = [name for name in names if not words or any(is_named(name, word) for word in words)]
    build = pathlib.Path(os.environ["BUILD"]).resolve()
    os.environ |= {
        "BUILD": str(build),
        "RSSIKIT_STAGES": f"{build}/bin",
        "PATH": f"{build}/bin:{ROOT}/pipelines:{os.environ['PATH']}",
        "PYTHONPATH": f"{HERE}:{ROOT}/tests/tools",
    }
    print_heading()
    with tempfile.TemporaryDirectory(prefix="speed-", dir=build) as scratch:
        os.chdir(scratch)
        sizes = [size for size in SIZES if size in arguments] or list(SIZES)
        ok = run_rows([row for row in ROWS if row.name in chosen], sizes)
        os.chdir(ROOT)
    if "live" in chosen:
        print(flush=True)
        ok &= subprocess.call([HERE / "live"]) == 0
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
