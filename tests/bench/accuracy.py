"""Scores the regression route on the measured sites, through the commands that users run."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from shlex import quote
from statistics import geometric_mean, mean
from typing import Any, Iterable

from accuracy_sites import DATASETS, Table, baselines, parts_to_leave_out, some_of

SEEDS = range(1, int(os.environ.get("SEEDS", 3)) + 1)
SITES = baselines()
WALKED = ["ble-tetam", "ble-flat"]
TRAINERS = {
    "default": "regression",
    "classic": "regression --recipe classic",
    "wknn5": "rssi-norm | knn-train --validate 0",
    "nearest": "rssi-norm | knn-train --validate 0 --method nearest",
}
Score = dict[str, Any]


@dataclass(frozen=True)
class Model:
    path: str
    seconds: float
    megabytes: float


def shell(command: str) -> str:
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command}\n{done.stderr}")
    return done.stdout


@cache
def train(survey: Path, seed: int = 1, method: str = "default") -> Model:
    path = f"./{survey.parent.name}-{survey.stem}-{method}-{seed}.model"
    anchors = survey.parent / "anchors.csv"
    known = f"--anchors {quote(str(anchors))}" if method == "nearest" and anchors.exists() else ""
    chain = f"rssi-import {quote(str(survey))} | {TRAINERS[method]} {known} --seed {seed} -o {path}"
    start = time.perf_counter()
    shell(f"/usr/bin/time -f %M -o memory bash -o pipefail -c {quote(chain)}")
    return Model(path, time.perf_counter() - start, int(Path("memory").read_text()) / 1024)


def score(model: Model, test: Path, answer: str = "locate") -> Score:
    return json.loads(
        shell(f"rssi-import {quote(str(test))} | {answer} {model.path} | loc-eval --json")
    )


def scores(site: str, method: str = "default", answer: str = "locate") -> list[Score]:
    models = [train(DATASETS / site / "train.csv", seed, method) for seed in SEEDS]
    return [score(model, DATASETS / site / "test.csv", answer) for model in models]


def error(results: Iterable[Score]) -> float:
    return mean(result["all"]["mean"] for result in results)


def unknown_share(result: Score) -> float:
    """A scan that hears no known anchor is not claimed for the site either."""
    return (result["status"].get("unknown", 0) + result["status"].get("no-signal", 0)) / result[
        "scans"
    ]


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}")
    line("", *columns)


def line(name: str, *cells: float | str) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells)
    print(f"{name:<18}" + "".join(f"{cell:>10}" for cell in shown), flush=True)


def percent(shares: Iterable[float | None]) -> str:
    known = [share for share in shares if share is not None]
    return f"{100 * mean(known):.1f}%" if known else "-"


def sites() -> None:
    others = ["classic", "wknn5", "nearest"]
    columns = [title for method in others for title in (method, "listed")]
    heading("Mean error in metres, one scan at a time", "default", "best", "ratio", *columns)
    ratios = []
    for site, listed in SITES.items():
        ours = error(scores(site))
        ratios.append(ours / float(listed["best"]))
        cells = [
            cell for method in others for cell in (error(scores(site, method)), listed[method])
        ]
        line(site, ours, listed["best"], f"{ratios[-1]:.3f}", *cells)
    line("geometric mean", "", "", f"{geometric_mean(ratios):.3f}")
    heading("The default model", "floors", "in radius", "unknown", "train s", "train MB")
    for site in SITES:
        results = scores(site)
        models = [train(DATASETS / site / "train.csv", seed, "default") for seed in SEEDS]
        line(
            site,
            percent((result["hits"] or {}).get("floor") for result in results),
            percent(result["radius"]["coverage"] for result in results),
            percent(result["status"].get("unknown", 0) / result["scans"] for result in results),
            f"{max(model.seconds for model in models):.1f}",
            f"{max(model.megabytes for model in models):.0f}",
        )


def walks() -> None:
    heading(
        "Mean error in metres on walks", "alone", "--track", "in radius", "--smooth", "in radius"
    )
    for site in WALKED:
        cells: list[float | str] = [error(scores(site))]
        for answer in ("replay --track", "replay --smooth"):
            results = scores(site, answer=answer)
            cells += [error(results), percent(result["radius"]["coverage"] for result in results)]
        line(site, *cells)


def rooms() -> None:
    survey, test = (Table.read(DATASETS / WALKED[0] / name) for name in ("train.csv", "test.csv"))
    heading(f"{WALKED[0]} as six rooms, five anchors", "right", "false", "delay s", "conf. off")
    results: dict[str, list[Score]] = {}
    for seed in SEEDS:
        anchors = random.Random(seed).sample(survey.heard_anchors(), 5)
        labelled = survey.in_rooms(survey, anchors).write(Path(f"rooms-{seed}.csv"))
        walked = test.in_rooms(survey, anchors).write(Path("walks.csv"))
        for name, method, answer in [
            ("--track", "default", "replay --track"),
            ("alone", "default", "locate"),
            ("k-NN", "wknn5", "locate"),
            ("nearest anchor", "nearest", "locate"),
        ]:
            results.setdefault(name, []).append(
                score(train(labelled, seed, method), walked, answer)
            )
    for name, runs in results.items():
        line(
            name,
            percent(run["hits"]["zone"] for run in runs),
            f"{mean(run['walk']['false_changes'] for run in runs):.0f}",
            f"{mean(run['walk']['delay'] for run in runs):.1f}",
            percent((run["confidence"] or {}).get("calibration_error") for run in runs),
        )


def fault_ratios(site: str, seed: int, anchors: list[str], test: Table) -> list[float]:
    chance = random.Random(seed)
    model = train(DATASETS / site / "train.csv", seed, "default")
    dead = some_of(anchors, 0.25, chance)
    cases = [
        (test.weaker(6), "locate"),
        (test.silenced(dead), "locate " + " ".join(f"--ignore {quote(name)}" for name in dead)),
        (test.misplaced(some_of(anchors, 0.1, chance), chance), "locate"),
    ]
    usual = error([score(model, DATASETS / site / "test.csv")])
    return [error([score(model, case.write(Path("case.csv")), how)]) / usual for case, how in cases]


def faults() -> None:
    heading("Error under faults, over the usual error", "-6 dB", "1/4 dead", "1/10 moved")
    table = []
    for site in SITES:
        anchors = Table.read(DATASETS / site / "train.csv").heard_anchors()
        test = Table.read(DATASETS / site / "test.csv")
        table.append(
            [*map(mean, zip(*(fault_ratios(site, seed, anchors, test) for seed in SEEDS)))]
        )
        line(site, *table[-1])
    line("geometric mean", *map(geometric_mean, zip(*table)))


def doubt() -> None:
    heading("Scans called unknown, with part of the survey left out", "there", "elsewhere")
    for site in SITES:
        survey, test = (Table.read(DATASETS / site / name) for name in ("train.csv", "test.csv"))
        for name, inside in parts_to_leave_out(survey).items():
            rest = survey.where(lambda row: not inside(row)).write(Path(f"{site}-{name}.csv"))
            there = test.where(inside).write(Path("there.csv"))
            elsewhere = test.where(lambda row: not inside(row)).write(Path("elsewhere.csv"))
            models = [train(rest, seed) for seed in SEEDS]
            line(
                f"{site} {name}",
                percent(unknown_share(score(model, there)) for model in models),
                percent(
                    result["status"].get("unknown", 0) / result["scans"]
                    for result in (score(model, elsewhere) for model in models)
                ),
            )


def planning() -> None:
    site, counts = DATASETS / WALKED[0], (3, 4, 6, 9, 12)
    heading(f"Mean error on {WALKED[0]}, by points and anchors", *map(str, counts))
    survey = Table.read(site / "train.csv")
    anchors = survey.heard_anchors()
    for spacing in (0, 4, 6):
        table, errors = survey.thinned(spacing), []
        for count in counts:
            results = []
            for seed in SEEDS:
                dropped = random.Random(seed).sample(anchors, len(anchors))[count:]
                fewer = table.silenced(dropped).write(Path(f"thin-{spacing}-{count}-{seed}.csv"))
                results.append(score(train(fewer, seed), site / "test.csv"))
            errors.append(error(results))
        line(f"{len({(row['x'], row['y']) for row in table.rows})} points", *errors)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for section in (sites, walks, rooms, faults, doubt, planning):
            if section.__name__ in sys.argv[1:]:
                section()


main()
