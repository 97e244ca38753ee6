"""How far SmallSampleForest's probabilities lie from scikit-learn's, beside two seeds of that."""

import argparse
from itertools import combinations, product

import numpy as np
from references import load_logged, load_raw
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier

from skoutlierprob import ModeratedTSelector, RepeatedHoldout
from skoutlierprob.classifiers import SmallSampleForest


def cases():
    for name in ("alon_colon", "hapmap"):
        X, sheet = load_logged(name)
        yield name, X.to_numpy(), sheet["class"].to_numpy()
    counts, sheet = load_raw("cervical_mirna")
    yield "cervical_mirna, raw counts (ties)", counts.to_numpy(), sheet["class"].to_numpy()
    counts, sheet = load_raw("yeast48")
    y = sheet["class"] + sheet["listed_outlier"].astype(str)
    yield "yeast48, strain × quality (4 classes)", counts.to_numpy(), y.to_numpy()
    X, y = load_digits(return_X_y=True)
    yield "digits (10 classes, ties)", X[:300], y[:300]


def gaps(X, y, n_seeds):
    train, test = next(RepeatedHoldout(random_state=0).split(X, y))
    X = ModeratedTSelector(100).fit(X[train], y[train]).transform(X)
    ours, theirs = (
        [
            kind(500, random_state=s).fit(X[train], y[train]).predict_proba(X[test])
            for s in range(n_seeds)
        ]
        for kind in (SmallSampleForest, RandomForestClassifier)
    )
    between, within = (
        np.mean([np.abs(a - b).mean() for a, b in pairs])
        for pairs in (product(ours, theirs), combinations(theirs, 2))
    )
    return between, within


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="forests of each kind (default: 20)")
    n_seeds = parser.parse_args().seeds
    print(f"Mean absolute difference of test probabilities, over {n_seeds} seeds each\n")
    print("| Data | Ours against theirs | Two of their seeds | Ratio |\n|---|---|---|---|")
    for name, X, y in cases():
        between, within = gaps(X, y, n_seeds)
        print(f"| {name} | {between:.4f} | {within:.4f} | {between / within:.3f} |", flush=True)
