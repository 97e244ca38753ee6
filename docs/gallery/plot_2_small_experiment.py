"""
A small experiment
==================

Check an experiment with three replicates a condition. The default detector pools what the classes
share, so it can judge classes that are too small for a classifier.
"""

# %%
# Simulate read counts of three control and three treated cultures. The RNA of one is degraded,
# which lowers the counts of many genes.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skoutlierprob import (
    BootstrapOutlierProbability,
    LogExpression,
    ModeratedTSelector,
    datasets,
    plotting,
)

rng = np.random.default_rng(0)
levels, _, _ = datasets.make_expression_outliers(
    n_regular=3, n_outliers=0, class_effect=0.2, noise=0.25, as_frame=True, random_state=0
)
levels.index = ["control_1", "control_2", "control_3", "treated_1", "treated_2", "treated_3"]
y = pd.Series(["control"] * 3 + ["treated"] * 3, levels.index)

levels.loc["treated_2"] -= rng.exponential(0.8, 1000)
counts = pd.DataFrame(rng.poisson(2**levels), levels.index, levels.columns)

# %%
# The call is the same as for a large cohort. A score above 1 is beyond the detector's cut-off.
X = LogExpression().set_output(transform="pandas").fit_transform(counts)
found = BootstrapOutlierProbability(random_state=0).fit(X, y)
print(found.summary()[["outlier_probability", "score", "outlier"]].round(2).to_string())

# %%
# To see the fault for yourself, plot the suspect against another replicate of its condition, beside
# a sound pair.
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
plotting.OutlierProbabilityDisplay.from_detector(found, ax=left)
left.set_title("Which replicate is suspect?")

for ax, sample, title in [(middle, "treated_3", "Sound pair"), (right, "treated_2", "Suspect")]:
    ax.scatter(X.loc["treated_1"], X.loc[sample], s=3, color="grey")
    ax.set(xlabel="treated_1 (log2)", ylabel=f"{sample} (log2)", title=title)
right.sharey(middle)
plt.show()

# %%
# With so few samples, one bad replicate hides many differences between the conditions. Say in your
# methods which sample you left out, and why.
sound = ~found.outlier_mask_
for name, rows in {"With the suspect": y.index, "Without it": y.index[sound]}.items():
    genes = ModeratedTSelector().fit(X.loc[rows], y[rows]).top_table()
    n_found = (genes["adjusted_pvalue"] < 0.05).sum()
    print(f"{name}: {n_found} genes differ, at a false discovery rate of 5%.")
