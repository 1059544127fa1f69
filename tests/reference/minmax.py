"""minmax.py > minmax.json: awkward columns, and what scikit-learn's MinMaxScaler makes of them."""

import json

import numpy as np
from sklearn.preprocessing import MinMaxScaler

generator = np.random.default_rng(1)


def rows(count: int, spread: float) -> np.ndarray:
    strengths = generator.integers(1, 70, count) * (generator.random(count) < 0.6)
    negative = generator.normal(-50, 20 * spread, count)
    huge, small, negligible = (generator.normal(0, s * spread, count) for s in (1e9, 1e-4, 1e-8))
    constant = np.full(count, 7 * spread)
    return np.column_stack([strengths, negative, huge, small, negligible, constant]).astype("f4")


def listed(values: np.ndarray) -> list[list[float]]:
    return [[float(str(value)) for value in row] for row in values]


fitted, fresh = rows(12, 1), rows(5, 3)
scaler = MinMaxScaler().fit(fitted)
for name, given in ("fitted", fitted), ("fresh", fresh):
    for row, scaled in zip(listed(given), listed(scaler.transform(given))):
        print(json.dumps({"part": name, "features": row, "wanted": scaled}, separators=(",", ":")))
