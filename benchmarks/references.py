"""What the benchmarks compare with: R, and public data sets."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from skoutlierprob import Voom

PUBLIC_SETS = ("yeast48", "alon_colon", "cervical_mirna", "hapmap")
# Each array is written as doubles: its number of dimensions, its shape, and its values.
_WRITE_RESULT = """
if (!is.list(result)) result <- list(unnamed = result)
for (name in names(result)) {
  part <- as.array(result[[name]])
  writeBin(as.double(c(length(dim(part)), dim(part), part)), paste0(name, ".out"))
}
"""


def run_r(expression, script="paper.R", /, **arrays):
    """Evaluate an R expression on named arrays, with a script of this folder loaded.

    Return its value as an array or, if it is a named list, as a dict of arrays.
    """
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"source('{Path(__file__).with_name(script).resolve().as_posix()}')"]
        for name, array in arrays.items():
            array = np.atleast_1d(np.asarray(array, dtype=float))
            array.T.tofile(Path(folder, name))
            shape = ", ".join(map(str, array.shape))
            lines.append(f"{name} <- drop(array(readBin('{name}', 0, {array.size}), c({shape})))")
        lines += [f"result <- {expression}", _WRITE_RESULT]
        Path(folder, "run.R").write_text("\n".join(lines))
        subprocess.run(["Rscript", "run.R"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        results = {path.stem: _read_array(path) for path in sorted(Path(folder).glob("*.out"))}
    return results.get("unnamed", results)


def _read_array(path):
    flat = np.fromfile(path)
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
