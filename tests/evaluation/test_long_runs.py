import os
import signal
import subprocess
import sys

import joblib
import pytest

from skoutlierprob import BootstrapOutlierProbability, compare_strategies
from skoutlierprob.datasets import make_expression_outliers

ENDLESS_RUN = """
import signal
from skoutlierprob import RepeatedHoldout, compare_strategies, datasets
signal.signal(signal.SIGINT, signal.default_int_handler)
X, y, _ = datasets.make_expression_outliers(random_state=0)
compare_strategies(X, y, cv=RepeatedHoldout(5000), n_jobs={n_jobs}, verbose=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_ends_a_run_that_would_take_an_hour(n_jobs):
    command = [sys.executable, "-c", ENDLESS_RUN.format(n_jobs=n_jobs)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            assert any(" 0/5000" not in line and "/5000" in line for line in run.stderr)
            run.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in run.communicate(timeout=120)[1]
        finally:
            run.kill()


def test_a_dask_cluster_gets_the_matrix_once():
    distributed = pytest.importorskip("distributed")
    cloudpickle = pytest.importorskip("cloudpickle")
    X, y, _ = make_expression_outliers(n_regular=15, n_genes=20_000, as_frame=True, random_state=0)
    options = {"classifiers": "dlda", "n_genes": 10, "n_repeats": 8}
    runs = [
        lambda: compare_strategies(X, y, **options, random_state=0).scores,
        lambda: BootstrapOutlierProbability("bagplot", random_state=0).fit(X, y).summary(),
    ]
    expected = [run() for run in runs]

    class Traffic(distributed.SchedulerPlugin):
        """Sizes of the tasks that reach the scheduler, and of the data that they refer to."""

        def update_graph(self, scheduler, *, tasks, **_):
            for task in map(scheduler.tasks.get, tasks):
                is_data = task.run_spec is None
                sent[task.key] = task.nbytes if is_data else len(cloudpickle.dumps(task.run_spec))

    sent = {}
    # Without an address the scheduler takes port 8787, which another cluster may hold.
    cluster_options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "threads_per_worker": 1,
    }
    with (
        distributed.LocalCluster(n_workers=2, **cluster_options) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        cluster.scheduler.add_plugin(Traffic())
        for run, table in zip(runs, expected, strict=True):
            sent.clear()
            assert run().equals(table)
            assert len(sent) > 4
            assert 1 <= sum(sent.values()) / X.to_numpy().nbytes < 1.5
