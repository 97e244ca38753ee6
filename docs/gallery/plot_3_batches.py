"""
Batches
=======

A small batch looks like a group of outliers. Find the annotation that explains such a group, and
judge the samples within their batches. :doc:`/study-design` has all the checks of a sample sheet.
"""

# %%
# Simulate log values of 80 samples. Eight were run later on a plate of their own, which shifts
# every gene a little. Only one sample is really faulty.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from skoutlierprob import BootstrapOutlierProbability, datasets, design, plotting

rng = np.random.default_rng(0)
X, y, _ = datasets.make_expression_outliers(
    n_regular=40, n_outliers=0, class_effect=0.2, as_frame=True, random_state=0
)
sheet = pd.DataFrame({"plate": "main", "sex": ["F", "M"] * 40}, X.index)
sheet.loc[X.index[::11], "plate"] = "late"

X.loc[sheet["plate"] == "late"] += rng.normal(0, 1.5, 1000)
X.loc["sample_030"] += rng.normal(0, 1.5, 1000)

# %%
# Without the plates, the detector flags the late ones too. ``group_suspects`` sees that they
# deviate in the same way, and names the annotation that sets them apart.
pooled = BootstrapOutlierProbability(random_state=0).fit(X, y)
for group in design.group_suspects(X, y, pooled.outlier_mask_, sheet):
    print(f"{len(group.samples)} suspects share {group.annotation} = {group.value}.")

# %%
# With ``batch``, each plate's offset is removed before the samples are judged. Both maps show the
# values as they were given.
by_plate = BootstrapOutlierProbability(random_state=0).fit(X, y, batch=sheet["plate"])

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
plotting.SampleMapDisplay.from_detector(pooled, sheet["plate"], n_names=0, ax=left)
plotting.SampleMapDisplay.from_detector(by_plate, sheet["plate"], ax=right)
left.set_title(f"Plates ignored: {pooled.outlier_mask_.sum()} flagged")
right.set_title(f"With batch=plate: {by_plate.outlier_mask_.sum()} flagged")
plt.show()

# %%
# Always check whether the batches go with the classes, because a classifier would then
# :doc:`learn the batch </pitfalls>`. Here they do not.
print(design.class_associations(sheet, y)[["technical", "link"]])
