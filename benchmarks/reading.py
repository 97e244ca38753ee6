"""Times the readers beside a bare pandas.read_csv on a 25,000 × 258 table.

Run: python benchmarks/reading.py [--repeats 5] [--cpu-time]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from skoutlierprob.io import read_dataset, read_expression

N_GENES, N_SAMPLES = 25_000, 258


def write_files(folder):
    """Counts and log values, plain and gzipped, and their sample sheet."""
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(
        rng.poisson(rng.lognormal(4, 2, (N_GENES, 1)), (N_GENES, N_SAMPLES)),
        index=pd.Index([f"ENSG{gene:011d}" for gene in range(N_GENES)], name="gene"),
        columns=[f"S{sample}" for sample in range(N_SAMPLES)],
    )
    sheet = folder / "samples.csv"
    labels = rng.choice(["case", "control"], N_SAMPLES)
    pd.DataFrame({"sample": counts.columns, "class": labels})[::-1].to_csv(sheet, index=False)
    matrices = []
    for name, table in {"integers": counts, "floats": np.log2(counts + 0.5).round(5)}.items():
        for suffix, compression in {
            "": None,
            ".gz": {"method": "gzip", "compresslevel": 1},
        }.items():
            matrices.append(folder / f"{name}.tsv{suffix}")
            table.to_csv(matrices[-1], sep="\t", compression=compression)
    return matrices, sheet


def measure(matrix, sheet, repeats, clock):
    """Median seconds of each reader. They take turns, so that all see the same machine load."""
    readers = {
        "read_csv": lambda: pd.read_csv(matrix, sep="\t", index_col=0),
        "read_expression": lambda: read_expression(matrix),
        "read_dataset": lambda: read_dataset(matrix, sheet),
    }
    seconds = {name: [] for name in readers}
    for _ in range(repeats):
        for name, read in readers.items():
            start = clock()
            read()
            seconds[name].append(clock() - start)
    return pd.DataFrame(seconds).median()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    with TemporaryDirectory() as folder:
        matrices, sheet = write_files(Path(folder))
        seconds = pd.DataFrame(
            {matrix.name: measure(matrix, sheet, arguments.repeats, clock) for matrix in matrices}
        ).T
    print(f"pandas {pd.__version__}\n")
    print("| File | `read_csv` | `read_expression` | `read_dataset` |")
    print("|---|---|---|---|")
    for file, row in seconds.iterrows():
        ours = [f"{value:.2f} s ({value / row['read_csv']:.2f}×)" for value in row.iloc[1:]]
        print(f"| {file} | {row['read_csv']:.2f} s | {' | '.join(ours)} |")


if __name__ == "__main__":
    main()
