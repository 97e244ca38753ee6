"""Our detectors and their peers behind one call, each with its own defaults."""

import shutil

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from pyod.models.knn import KNN
from references import run_r
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import LocalOutlierFactor

from skoutlierprob import BootstrapOutlierProbability
from skoutlierprob.detection import DETECTORS

IN_EACH_CLASS = ("connectivity", "lof", "isolation_forest", "pyod_knn")
NEED_R = ("array_weights",) if shutil.which("Rscript") else ()
METHODS = (*DETECTORS, "cleanlab", *NEED_R, *IN_EACH_CLASS)


def judge(method, X, y, seed=0):
    """Each sample's score, where larger is worse, and its flag. Classes are numbered from 0."""
    if method in DETECTORS:
        found = BootstrapOutlierProbability(method, random_state=seed).fit(X, y)
        return np.nan_to_num(found.outlier_scores_), found.outlier_mask_
    if method == "cleanlab":
        return cleanlab(X, y, seed)
    if method == "array_weights":
        weights = run_r("array_weights(X, y)", "array_weights.R", X=X, y=y)
        return -np.log(weights), weights < 0.5
    scores = np.zeros(len(y))
    flags = np.zeros(len(y), dtype=bool)
    for label in np.flatnonzero(np.bincount(y) >= 3):
        scores[y == label], flags[y == label] = judge_class(method, X[y == label], seed)
    return scores, flags


def cleanlab(X, y, seed=0):
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    model = LogisticRegression(max_iter=500)
    chances = cross_val_predict(model, X - X.mean(axis=0), y, cv=folds, method="predict_proba")
    return 1 - get_label_quality_scores(y, chances), find_label_issues(y, chances, n_jobs=1)


def judge_class(method, X, seed):
    if method == "lof":
        model = LocalOutlierFactor(min(20, len(X) - 1))
        flags = model.fit_predict(X) == -1
        return -model.negative_outlier_factor_, flags
    if method == "isolation_forest":
        margins = IsolationForest(random_state=seed).fit(X).decision_function(X)
        return -margins, margins < 0
    if method == "pyod_knn":
        model = KNN(n_neighbors=min(5, len(X) - 1)).fit(X)
        return model.decision_scores_ / np.median(model.decision_scores_), model.labels_ == 1
    # WGCNA's rule for samples: the standardised sum of ((1 + correlation) / 2)² is below -2.
    connectivity = (((1 + np.corrcoef(X)) / 2) ** 2).sum(axis=1)
    z = (connectivity.mean() - connectivity) / connectivity.std(ddof=1)
    return z, z > 2
