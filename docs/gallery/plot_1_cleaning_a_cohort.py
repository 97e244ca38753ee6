"""
Cleaning a cohort
=================

Find the samples of an RNA-seq cohort that should be checked, see what is wrong with each, and keep
the rest. :doc:`/detectors` explains the method.
"""

# %%
# Simulate read counts of 30 normal and 30 tumour samples. Four of them have a fault.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skoutlierprob import BootstrapOutlierProbability, LogExpression, datasets, plotting

rng = np.random.default_rng(0)
levels, y, _ = datasets.make_expression_outliers(
    n_regular=30, n_outliers=0, class_effect=0.2, noise=0.5, as_frame=True, random_state=0
)
y = y.replace({"group_1": "normal", "group_2": "tumour"})

levels.loc["sample_007"] += rng.normal(0, 1, 1000)  # noisy in all genes
levels.loc["sample_018", :"gene_0010"] += 6  # contaminated in ten genes
levels.loc["sample_044"] -= 8  # a library with very few reads
y["sample_052"] = "normal"  # a tumour with the wrong label
counts = pd.DataFrame(rng.poisson(2**levels), levels.index, levels.columns)

# %%
# Turn the counts into normalised logs, and give each sample a verdict. Its ``kind`` says whether a
# suspect is unlike its class, or looks like another one.
X = LogExpression().set_output(transform="pandas").fit_transform(counts)
found = BootstrapOutlierProbability(random_state=0).fit(X, y)

suspects = found.summary().query("outlier")
print(suspects[["class", "outlier_probability", "kind"]].to_string())

# %%
# Each line is a one-sided interval, so it always reaches 1. A sample is flagged when its whole line
# lies above the threshold. The map shows why a look at two principal components is not enough: the
# contaminated sample lies inside its class.
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
plotting.OutlierProbabilityDisplay.from_detector(found, n_samples=10, ax=left)
plotting.SampleMapDisplay.from_detector(found, ax=right)
left.set_title("Which samples are suspect?")
right.set_title("Where do they lie?")
plt.show()

# %%
# The genes that set a suspect apart often point to the cause. Here they are the contaminating ones.
print(found.explain("sample_018", n_genes=5).round(1).to_string())

# %%
# Ask the laboratory about each suspect before you drop it, since a real subtype is flagged just as
# a fault is. To measure a classifier, keep all samples and :doc:`remove outliers from its training
# sets alone </pipelines>`.
clean_counts = counts[~found.outlier_mask_]
print(f"Kept {len(clean_counts)} of {len(counts)} samples.")
