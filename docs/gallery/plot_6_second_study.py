"""
Validation on a second study
============================

Train a model on one cohort, and test it on a second one that was measured in other units. The model
declines the samples that it should not judge. :doc:`/new-patients` explains how, and what to expect
when the second study comes from another platform.
"""

# %%
# Simulate two studies of 100 patients. The first has log values. The second has unlogged
# intensities, lists its genes in another order, and has ten ruined samples.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import train_test_split

from skoutlierprob import DiagnosticModel, datasets, plotting

rng = np.random.default_rng(0)
X, y, _ = datasets.make_expression_outliers(
    n_regular=100, n_outliers=0, class_effect=0.1, as_frame=True, random_state=0
)
y = y.replace({"group_1": "normal", "group_2": "tumour"})
first, second, y_first, y_second = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)

second = 2 ** second[rng.permutation(second.columns)]
second.iloc[:10] = rng.permuted(second.iloc[:10], axis=1)

# %%
# Train on the first study, and assess the second. This needs no labels of the new patients. Between
# the two steps, ``model.save`` and ``DiagnosticModel.load`` would hand the model to a colleague.
model = DiagnosticModel(random_state=0).fit(first, y_first)
assessment = model.assess(second)
print(assessment[["prediction", "outlier_pvalue", "declined"]].iloc[7:13].round(2))

# %%
# With labels, ``validate`` measures the model on all samples and on those that it accepted.
validation = model.validate(second, y_second)
print(validation.summary().xs("balanced_accuracy", level="metric").round(2))
print(f"Declined: {assessment['declined'].sum()} of {len(second)}")

# %%
# The left panel shows the performance on the remaining samples as more and more are declined. The
# right one shows whether the stated probabilities came true; ranges with few samples have long
# intervals.
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
plotting.DeclineCurveDisplay.from_validation(validation, ax=left)
plotting.ProbabilityCalibrationDisplay.from_validation(validation, ax=right)
left.set_title("What does declining buy?")
right.set_title("Are the probabilities right?")
plt.show()
