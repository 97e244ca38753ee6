"""Redraw the pictures of the demo and of plots.md. simulation-study.md says how to get its own."""

import re
from contextlib import chdir
from pathlib import Path

from matplotlib.figure import Figure

from skoutlierprob import plotting
from skoutlierprob.cli._demo import compare_with_faults, faulty_cohort

FOLDER = Path(__file__).resolve().parent


def draw_demo():
    X, y, faults = faulty_cohort(seed=0)
    result = compare_with_faults(X, y, faults, seed=0)
    summary = result.detector.summary()
    summary.index = [f"{name.removeprefix('sample_')}: {faults[name]}" for name in summary.index]

    figure = Figure(figsize=(12, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    samples = plotting.OutlierProbabilityDisplay(summary, threshold=result.detector.threshold)
    samples.plot(left, n_samples=20)
    plotting.PerformanceCurveDisplay.from_comparison(result, "balanced_accuracy", ax=right)
    left.set(title="Which samples are faulty?", ylabel="Sample, and what was planted in it")
    right.set_title("What does removing them change?")
    figure.savefig(FOLDER / "demo.png", dpi=120)


def run_examples_of_plots():
    page = (FOLDER.parent / "plots.md").read_text("utf-8")
    with chdir(FOLDER):
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})


if __name__ == "__main__":
    draw_demo()
    run_examples_of_plots()
