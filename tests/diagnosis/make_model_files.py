"""Write a small model for each preset, new samples, and the answers that the models give them.

Run it once for each new format version, with a new folder. The folders of released versions are
what users have on their disks, and must never be written again.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from skoutlierprob import DiagnosticModel
from skoutlierprob.classifiers import PRESETS

N_TRAINING = 45
N_PANEL_GENES = 30


def write_files(folder):
    folder.mkdir()
    rng = np.random.default_rng(0)
    labels = np.arange(N_TRAINING + 12) % 3
    levels = rng.normal(5, 2, 100)
    levels[:18] = 6  # The markers are high enough for the models to use their floor.
    logs = levels + rng.normal(0, 0.6, (len(labels), 100))
    for label in range(3):
        logs[labels == label, 6 * label : 6 * label + 6] += 2.5
    X = pd.DataFrame(rng.poisson(2**logs), dtype=float).add_prefix("G").rename("S{}".format)
    y = np.array(["healthy", "type 1", "type β"])[labels]

    new = X[N_TRAINING:].copy()
    new.iloc[0] = rng.permutation(new.iloc[0])
    new.iloc[1] = 7
    new.iloc[2, ::10] = np.nan
    new.iloc[3, ::2] = np.nan
    new.iloc[4, 20:24] *= 200
    new.to_csv(folder / "samples.csv")

    X, y = X[:N_TRAINING], y[:N_TRAINING]
    cases = {name: (name, X, y) for name in PRESETS}
    cases["ccp"] = ("ccp", X[y != "type 1"], (y == "type β")[y != "type 1"])
    cases["panel"] = ("svm", X.iloc[:, :N_PANEL_GENES], y)
    cases["no_floor"] = ("svm", X / np.where(np.arange(100) < 18, 16, 1), y)
    cases["small_cohort"] = ("svm", X[:12], y[:12])
    for name, (preset, values, classes) in cases.items():
        model = DiagnosticModel(preset, n_genes=6, random_state=0).fit(values, classes)
        model.save(folder / f"{name}.npz")
        model.assess(new).to_csv(folder / f"{name}.csv", float_format="%.9g")


if __name__ == "__main__":
    write_files(Path(sys.argv[1]))
