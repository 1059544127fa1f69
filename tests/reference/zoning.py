"""zoning.py > zoning.json: scikit-learn's PCA and k-means of the tests' seeded clouds."""

import json
import pathlib
import sys

import numpy
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

sys.path.append(str(pathlib.Path(__file__).parent.parent / "tools"))
import clouds  # noqa: E402


def rows_of(cloud: str) -> numpy.ndarray:
    return numpy.array(clouds.cloud(cloud.split()), dtype=numpy.float32).astype(float)


def rounded(values: numpy.ndarray) -> list[float]:
    return [float(f"{value:.7g}") for value in values.flat]


def pca(name: str, cloud: str) -> dict[str, object]:
    rows = rows_of(cloud)
    fit = PCA(4, svd_solver="full").fit(rows)
    return {
        "name": name,
        "cloud": cloud,
        "variances": rounded(fit.explained_variance_),
        "last_rows": rounded(fit.transform(rows[-5:])),
        "count_for_97": int(PCA(0.97, svd_solver="full").fit(rows).n_components_),
    }


def kmeans(name: str, cloud: str, k: int) -> dict[str, object]:
    fit = KMeans(k, n_init=10, tol=0, random_state=1).fit(rows_of(cloud))
    return {"name": name, "cloud": cloud, "k": k, "inertia": float(f"{fit.inertia_:.7g}")}


for case in (
    pca("long", "walks 4500 12"),
    pca("wide", "walks 30 3000"),
    pca("large", "walks 1030 1040"),
    kmeans("apart", "blobs 300 8 7", 7),
    kmeans("smeared", "walks 600 10", 6),
):
    print(json.dumps(case))
