"""Agreement of flags with aplpack and rrcov, on identical resamples of public data."""

import argparse

import numpy as np
import pandas as pd
from references import PUBLIC_SETS, load_logged, run_r

from skoutlierprob import BootstrapOutlierProbability


def agreement(X, y, detector, n_resamples):
    found = BootstrapOutlierProbability(detector, n_bootstrap=n_resamples, random_state=0)
    found.fit(X, y)
    theirs = run_r(
        f"{detector}_flags(X, y, resamples)",
        X=X,
        y=found.cohort_.labels,
        resamples=found.resample_counts_,
    )
    both = found.judged_ & ~np.isnan(theirs)
    return {
        "verdicts": both.sum(),
        "judged by one only": (found.judged_ != ~np.isnan(theirs)).sum(),
        "flags, ours": found.detections_[both].sum(),
        "flags, R": int(theirs[both].sum()),
        "agreement %": round(100 * (found.detections_[both] == theirs[both]).mean(), 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resamples", type=int, default=50)
    n_resamples = parser.parse_args().resamples
    rows = {}
    for name in PUBLIC_SETS:
        X, sheet = load_logged(name)
        for detector in ("bagplot", "pca_grid"):
            rows[name, detector] = agreement(X, sheet["class"], detector, n_resamples)
    print(pd.DataFrame.from_dict(rows, orient="index").to_string())
