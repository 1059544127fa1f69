"""pandas reads the same table, prepares it alike, and writes a pickle."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from speed_peer import Outcome, agreed, features, records, strengths, timed

Step = Callable[[pd.DataFrame], pd.DataFrame]


def anchors_of(table: pd.DataFrame) -> list[str]:
    return sorted(name for name in table if name.startswith("A"))


def through(step: Step, path: str) -> tuple[Outcome, pd.DataFrame]:
    def run(engine: str) -> pd.DataFrame:
        table = step(pd.read_csv(path, engine=engine))
        table.to_pickle("peer.pickle")
        return table

    run("pyarrow")  # its imports are start-up
    usual, _ = timed("pandas", lambda: run("c"))
    arrow, table = timed(
        f"pandas with pyarrow ({usual.seconds:.3g} s without)", lambda: run("pyarrow")
    )
    return min(usual, arrow, key=lambda outcome: outcome.seconds), table


def load(ours: str, path: str) -> Outcome:
    outcome, table = through(lambda table: table, path)
    if "rssi" in table:
        our = sum(packet["rssi"] or 0 for packet in records(ours, "packet"))
    else:
        our = sum(sum(scan["rssi"].values()) for scan in records(ours, "scan"))
    their = table[anchors_of(table) or ["rssi"]].sum().sum()
    return agreed(outcome, our == their, "same readings")


def strength_table(table: pd.DataFrame) -> np.ndarray:
    return strengths(table[anchors_of(table)].fillna(-np.inf).to_numpy("f4"))


def same_features(outcome: Outcome, ours: str, table: pd.DataFrame) -> Outcome:
    same = np.allclose(features(ours), table[anchors_of(table)], atol=1e-5)
    return agreed(outcome, same, "same features")


def prepare(ours: str, path: str) -> Outcome:
    def step(table: pd.DataFrame) -> pd.DataFrame:
        values = strength_table(table)
        table[anchors_of(table)] = (values - values.min()) / np.ptp(values)
        return table

    outcome, table = through(step, path)
    return same_features(outcome, ours, table)


def thinned(points: pd.DataFrame) -> list[bool]:
    kept: list[list[float]] = []
    keeps = []
    for point in points.to_numpy().tolist():
        keeps.append(all(math.dist(point, other) >= 1.5 - 1e-9 for other in kept))
        kept += [point] * keeps[-1]
    return keeps


def prepare_classic(ours: str, path: str) -> Outcome:
    def step(table: pd.DataFrame) -> pd.DataFrame:
        means = table.groupby(["x", "y"], sort=False)[anchors_of(table)].mean()
        means = means[thinned(means.index.to_frame())]
        values = strength_table(means)
        spans = np.ptp(values, axis=0)
        scaled = (values - values.min(0)) / np.where(spans > 0, spans, 1)
        return pd.DataFrame(scaled, means.index, means.columns)

    outcome, table = through(step, path)
    return same_features(outcome, ours, table)


def export(ours: str, scans: str) -> Outcome:
    table = pd.DataFrame(scan | scan["rssi"] for scan in records(scans, "scan"))
    table.drop(columns=["type", "rssi"]).convert_dtypes().to_pickle("table.pickle")
    del table
    outcome, _ = timed(
        "pandas", lambda: pd.read_pickle("table.pickle").to_csv("peer.csv", index=False)
    )
    our, their = pd.read_csv(ours), pd.read_csv("peer.csv")
    return agreed(outcome, our.equals(their[our.columns]), "same table")
