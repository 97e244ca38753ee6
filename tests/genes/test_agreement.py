"""Agreement with limma and edgeR, from the results that make_reference.py stored."""

import runpy
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
AGREEMENT = runpy.run_path(HERE.parents[1] / "benchmarks/agreement_limma.py")
with np.load(HERE / "reference.npz") as stored:
    REFERENCE = dict(stored)


def part(case, side):
    prefix = f"{case}/{side}/"
    return {
        key.removeprefix(prefix): array if array.ndim else array.item()
        for key, array in REFERENCE.items()
        if key.startswith(prefix)
    }


@pytest.mark.parametrize("case", sorted({key.split("/")[0] for key in REFERENCE}))
def test_results_match_r(case):
    ours, theirs = AGREEMENT["our_results"](**part(case, "input")), part(case, "r")
    assert ours.keys() == theirs.keys()
    for key in theirs:
        tolerance = 1e-6 if "trend" in key else 1e-8
        assert AGREEMENT["relative_error"](ours[key], theirs[key], key) < tolerance, key


def test_reference_holds_the_hard_cases():
    assert part("equal_variances_2_classes", "r")["plain.df_prior"] == np.inf
    assert part("equal_variances_3_classes", "r")["trend.df_prior"] == np.inf
    assert (part("underflow", "r")["plain.pvalue"] == 0).any()
    assert not part("counts", "r")["voom.keep"].all()
