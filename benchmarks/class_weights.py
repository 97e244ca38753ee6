"""What class weights do for 99 against 15 samples. The real cohort is ALL, from Bioconductor."""

import numpy as np
from references import run_r
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedShuffleSplit, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline

from skoutlierprob import ModeratedTSelector
from skoutlierprob.classifiers import make_preset

N_GENES = 50
SPLITS = StratifiedShuffleSplit(20, test_size=1 / 3, random_state=0)
READ_ALL = """{
  suppressMessages(library(ALL))
  data(ALL)
  known <- !is.na(ALL$remission)
  list(X = t(Biobase::exprs(ALL))[known, ], y = ALL$remission[known] == "REF")
}"""


def cohorts():
    leukaemia = run_r(READ_ALL)
    yield "ALL, by remission", np.ascontiguousarray(leukaemia["X"]), leukaemia["y"].astype(int)
    y = np.repeat([0, 1], [99, 15])
    X = np.random.default_rng(0).normal(size=(len(y), 2000))
    X[y == 1, :30] += 0.9
    yield "Simulated", X, y


def models(name):
    plain, balanced = (
        make_pipeline(ModeratedTSelector(N_GENES), make_preset(name, 0, class_weight))
        for class_weight in (None, "balanced")
    )
    # The discriminants' probabilities round to 0 and 1, which leaves no threshold to tune.
    method = "decision_function" if hasattr(balanced, "decision_function") else "predict_proba"
    tuned = TunedThresholdClassifierCV(balanced, response_method=method, thresholds=30)
    return plain, balanced, tuned


def recalls(model, X, y):
    by_split = [
        recall_score(y[test], model.fit(X[train], y[train]).predict(X[test]), average=None)
        for train, test in SPLITS.split(X, y)
    ]
    return "; ".join(f"{recall:.2f}" for recall in np.mean(by_split, axis=0))


if __name__ == "__main__":
    print(f"Recall of the large and the small class, with the best {N_GENES} genes\n")
    print('| Cohort | Preset | No weights | `"balanced"` | With a tuned threshold |')
    print("|---|---|---|---|---|")
    for cohort, X, y in cohorts():
        for name in ("svm", "rf", "dlda"):
            cells = [cohort, f"`{name}`", *(recalls(model, X, y) for model in models(name))]
            print(f"| {' | '.join(cells)} |", flush=True)
