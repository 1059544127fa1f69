"""scikit-learn's k-NN, k-means and PCA."""

import pickle
import subprocess
import sys

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsRegressor

from speed_peer import Outcome, agreed, fastest, features, peak_megabytes, positions, records
from speed_peer import strengths, timed
from speed_timing import best_time

FIRST_FIX = """import pickle, numpy
numpy.save("peer.npy", pickle.load(open("knn.pickle", "rb")).predict(numpy.load("queries.npy")))
print(open("/proc/self/status").read())"""


def fit_neighbours(survey: str, queries: str) -> KNeighborsRegressor:
    """Also writes queries.npy."""
    anchors = sorted({anchor for scan in records(survey, "scan") for anchor in scan["rssi"]})
    known, asked = (
        np.array([[scan["rssi"].get(a, -np.inf) for a in anchors] for scan in scans], "f4")
        for scans in (records(survey, "scan"), records(queries, "scan"))
    )
    known, asked = strengths(known), strengths(asked)
    np.save("queries.npy", asked)
    models = [
        KNeighborsRegressor(5, weights="distance", algorithm=algorithm, n_jobs=jobs)
        for algorithm, jobs in (("brute", None), ("kd_tree", None), ("kd_tree", -1))
    ]
    for model in models:
        model.fit(known, positions(survey, "scan"))
    return fastest(models, lambda model: model.predict(asked[:1000]))


def neighbours(ours: str, survey: str, queries: str) -> Outcome:
    model = fit_neighbours(survey, queries)
    name = f"scikit-learn's k-NN, {model.algorithm}"
    outcome, _ = timed(name, lambda: np.save("peer.npy", model.predict(np.load("queries.npy"))))
    our, their = (
        np.linalg.norm(answers - positions(queries, "scan"), axis=1).mean()
        for answers in (positions(ours, "fix"), np.load("peer.npy"))
    )
    return agreed(outcome, our < 1.5 * their, f"simulated error {our:.2f} m against {their:.2f} m")


def first_fix(ours: str, survey: str, scan: str) -> Outcome:
    """Here the start-up is the work."""
    with open("knn.pickle", "wb") as file:
        pickle.dump(fit_neighbours(survey, scan), file)
    command = [sys.executable, "-c", FIRST_FIX]
    seconds, status = best_time(lambda: subprocess.check_output(command, text=True))
    outcome = Outcome(seconds, peak_megabytes(status), "scikit-learn, with its imports")
    return agreed(outcome, positions(ours, "fix").shape == np.load("peer.npy").shape, "one fix")


def inertia(rows: np.ndarray, labels: np.ndarray) -> float:
    clusters = (rows[labels == label] for label in np.unique(labels))
    return sum(len(cluster) * cluster.var(0, dtype="f8").sum() for cluster in clusters)


def kmeans(ours: str, blobs: str, zones: str, rounds: str) -> Outcome:
    np.save("rows.npy", features(blobs))

    def run(algorithm: str, count: int | None = None) -> KMeans:
        settings = dict(n_init=1, max_iter=int(rounds), tol=0, copy_x=False, random_state=1)
        model = KMeans(int(zones), algorithm=algorithm, **settings)
        np.save("peer.npy", model.fit_predict(np.load("rows.npy", "c")[:count]))
        return model

    best = fastest(["lloyd", "elkan"], lambda algorithm: run(algorithm, 20000))
    outcome, model = timed(f"scikit-learn, {best}", lambda: run(best))
    rows = np.load("rows.npy")
    _, labels = np.unique([scan["zone"] for scan in records(ours, "scan")], return_inverse=True)
    share = inertia(rows, labels) / inertia(rows, model.labels_)
    return agreed(outcome, share < 1.01, f"inertia {share:.4f} of its, {model.n_iter_} rounds")


def pca(ours: str, activations: str, components: str) -> Outcome:
    np.save("rows.npy", features(activations))

    def run(solver: str, count: int | None = None) -> np.ndarray:
        model = PCA(int(components), svd_solver=solver, copy=False, random_state=1)
        result = model.fit_transform(np.load("rows.npy", "c")[:count])
        np.savez("peer.npz", result, model.components_, model.mean_)
        return result

    solvers = ["full", "randomized", "arpack"]
    few = len(np.load("rows.npy", "r")) < 500  # beyond that only a truncated solver competes
    best = fastest(solvers if few else ["randomized"], lambda solver: run(solver, 500))
    outcome, theirs = timed(f"scikit-learn, {best}", lambda: run(best))
    share = features(ours).var(0, dtype="f8").sum() / theirs.var(0, dtype="f8").sum()
    return agreed(outcome, abs(share - 1) < 0.005, f"variance {share:.4f} of its")
