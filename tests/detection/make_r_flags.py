"""Write r_flags.json: aplpack's and rrcov's verdicts on seeded synthetic resamples. Needs R."""

import json
import sys
from pathlib import Path

import numpy as np

SHAPES = {"wide": (50, 300), "narrow": (80, 6)}


def case(name):
    """Heavy-tailed samples with latent factors, their two classes, and 20 resamples."""
    n, n_genes = SHAPES[name]
    rng = np.random.RandomState(7)  # The one generator whose stream NumPy guarantees.
    y = np.arange(n) % 2
    X = 8 + rng.standard_t(4, (n, 3)) @ rng.normal(size=(3, n_genes))
    X += rng.normal(size=(n, n_genes)) * rng.lognormal(0, 0.2, (n, 1))
    X += np.outer(y, rng.normal(size=n_genes))
    return X, y, np.array([np.bincount(row, minlength=n) for row in rng.randint(n, size=(20, n))])


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
    from references import run_r

    verdicts = {}
    for name in SHAPES:
        X, y, resamples = case(name)
        for detector in ("bagplot", "pca_grid"):
            flags = run_r(f"{detector}_flags(X, y, resamples)", X=X, y=y, resamples=resamples)
            verdicts[f"{name} {detector}"] = [
                "".join("." if np.isnan(flag) else str(int(flag)) for flag in row) for row in flags
            ]
    Path(__file__).with_name("r_flags.json").write_text(json.dumps(verdicts, indent=1) + "\n")
