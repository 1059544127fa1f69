"""The measured sites as tables, and the harder cases that the benchmark makes from them."""

import csv
import math
import os
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

DATASETS = Path(os.environ["DATASETS"])
LABELS = {"x", "y", "z", "floor", "zone", "point", "series", "power", "device", "t"}
Row = dict[str, str]


@dataclass
class Table:
    rows: list[Row]

    @staticmethod
    def read(path: Path, delimiter: str = ",") -> "Table":
        with path.open(newline="") as file:
            return Table(list(csv.DictReader(file, delimiter=delimiter)))

    def write(self, path: Path) -> Path:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(self.rows[0]))
            writer.writeheader()
            writer.writerows(self.rows)
        return path

    def heard_anchors(self) -> list[str]:
        names = [name for name in self.rows[0] if name not in LABELS]
        return [name for name in names if any(row[name] for row in self.rows)]

    def numbers(self, column: str) -> list[float]:
        return sorted(float(row[column]) for row in self.rows)

    def where(self, keeps: Callable[[Row], bool]) -> "Table":
        return Table([row for row in self.rows if keeps(row)])

    def thinned(self, spacing: float) -> "Table":
        kept: list[tuple[float, float]] = []
        for point in dict.fromkeys((float(row["x"]), float(row["y"])) for row in self.rows):
            if all(math.dist(point, other) >= spacing for other in kept):
                kept.append(point)
        return self.where(lambda row: (float(row["x"]), float(row["y"])) in kept)

    def weaker(self, db: float) -> "Table":
        anchors = self.heard_anchors()
        return Table(
            [row | {a: f"{float(row[a]) - db:g}" for a in anchors if row[a]} for row in self.rows]
        )

    def silenced(self, anchors: list[str]) -> "Table":
        return Table([row | dict.fromkeys(anchors, "") for row in self.rows])

    def misplaced(self, anchors: list[str], chance: random.Random) -> "Table":
        """Each of these anchors is heard as it was in some other scan, anywhere in the site."""
        return Table([row | {a: chance.choice(self.rows)[a] for a in anchors} for row in self.rows])

    def in_rooms(self, survey: "Table", anchors: list[str]) -> "Table":
        """Swaps the coordinates for six rooms: the survey's extent cut three by two."""
        xs, ys = survey.numbers("x"), survey.numbers("y")

        def part(value: str, span: list[float], parts: int) -> int:
            return min(
                parts - 1, max(0, int((float(value) - span[0]) / (span[-1] - span[0]) * parts))
            )

        kept = [name for name in self.rows[0] if name in ("t", "device", *anchors)]
        return Table(
            [
                {"zone": f"room {part(row['x'], xs, 3)}{part(row['y'], ys, 2)}"}
                | {name: row[name] for name in kept}
                for row in self.rows
            ]
        )


def baselines() -> dict[str, Row]:
    return {row["set"]: row for row in Table.read(DATASETS / "baselines.tsv", "\t").rows}


def some_of(anchors: list[str], share: float, chance: random.Random) -> list[str]:
    return chance.sample(anchors, max(1, round(share * len(anchors))))


def parts_to_leave_out(survey: Table) -> dict[str, Callable[[Row], bool]]:
    """A middle floor, if there are several, and the last quarter of the site's longer side."""
    axis = max("xy", key=lambda name: survey.numbers(name)[-1] - survey.numbers(name)[0])
    values = survey.numbers(axis)
    edge = values[len(values) * 3 // 4]
    parts = {"wing": lambda row: float(row[axis]) >= edge}
    if "floor" in survey.rows[0]:
        floors = sorted(set(survey.numbers("floor")))
        parts["floor"] = lambda row: float(row["floor"]) == floors[len(floors) // 2]
    return parts
