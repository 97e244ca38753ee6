import os
from pathlib import Path

import pandas as pd
import pytest
from threadpoolctl import threadpool_limits


def pytest_addoption(parser):
    parser.addoption(
        "--property-cases",
        type=int,
        default=20,
        metavar="N",
        help="run each test of tests/properties on the seeds 0 to N - 1 (default: %(default)s)",
    )


@pytest.fixture(scope="session", autouse=True)
def one_thread_a_worker():
    """Workers that each start a BLAS thread for every core would mostly wait for each other."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        import scipy.linalg  # noqa: F401  Only libraries that are loaded can be limited.

        threadpool_limits(1)


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public data sets, which is not part of the repository."""
    if not os.environ.get("SKOUTLIERPROB_DATA"):
        pytest.skip("SKOUTLIERPROB_DATA is not set")
    return Path(os.environ["SKOUTLIERPROB_DATA"])


@pytest.fixture(scope="session")
def real_data(data_folder):
    """Loads a data set by name, as a samples × genes frame and its sample sheet."""

    def load(name):
        sheet = pd.read_csv(data_folder / name / "samples.csv", index_col=0)
        matrix = pd.read_csv(next((data_folder / name).glob("*.tsv.gz")), sep="\t", index_col=0)
        return matrix.T.loc[sheet.index], sheet

    return load


@pytest.fixture
def real_workers(monkeypatch):
    """Makes even a small job use the workers that it asks for."""
    monkeypatch.setattr("skoutlierprob._parallel._SECONDS_WORTH_PROCESSES", 0)
    monkeypatch.setattr("skoutlierprob.detection._workers._GIL_SECONDS_A_CLASS", 1e-9)
