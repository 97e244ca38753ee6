"""What the benchmarks compare with: R, and public data sets."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from skoutlierprob import Voom

PUBLIC_SETS = ("yeast48", "alon_colon", "cervical_mirna", "hapmap")


def run_r(expression, **arrays):
    """Evaluate an R expression on named arrays, with paper.R loaded; return it as an array."""
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"source('{Path(__file__).with_name('paper.R').as_posix()}')"]
        for name, array in arrays.items():
            array = np.asarray(array, dtype=float)
            array.T.tofile(Path(folder, name))
            shape = ", ".join(map(str, array.shape))
            lines.append(f"{name} <- drop(array(readBin('{name}', 0, {array.size}), c({shape})))")
        lines += [
            f"result <- as.array({expression})",
            "writeBin(as.double(c(length(dim(result)), dim(result), result)), 'result')",
        ]
        Path(folder, "run.R").write_text("\n".join(lines))
        subprocess.run(["Rscript", "run.R"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        flat = np.fromfile(Path(folder, "result"))
    start = 1 + int(flat[0])
    return flat[start:].reshape(flat[1:start].astype(int), order="F")


def load_raw(name):
    """A public set from $SKOUTLIERPROB_DATA, as samples × genes and its sample sheet."""
    folder = Path(os.environ["SKOUTLIERPROB_DATA"], name)
    sheet = pd.read_csv(folder / "samples.csv", index_col=0)
    matrix = pd.read_csv(next(folder.glob("*.tsv.gz")), sep="\t", index_col=0)
    return matrix.T.loc[sheet.index], sheet


def load_logged(name):
    X, sheet = load_raw(name)
    if name != "alon_colon":
        X = Voom().set_output(transform="pandas").fit_transform(X)
    return X, sheet
