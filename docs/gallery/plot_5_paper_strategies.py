"""
The paper's A, B and C
======================

Repeat the paper's evaluation on one simulated data set. An SVM is measured with all samples (A),
without the known outliers (B), and without those that the bagplot finds (C). :doc:`/strategies`
explains how to read the result.
"""

# %%
# The simulation has the paper's sizes: two classes of 50 regular samples and 5 outliers.
import matplotlib.pyplot as plt

from skoutlierprob import RepeatedHoldout, compare_strategies, datasets, plotting

X, y, known = datasets.make_expression_outliers(as_frame=True, random_state=0)

# %%
# The paper uses the bagplot and unstratified splits. It takes 100 splits, and also a random forest
# and LDA; for those, pass ``classifiers=["svm", "rf", "lda"]``.
result = compare_strategies(
    X,
    y,
    known_outliers=known,
    detector="bagplot",
    strategies="ABC",
    classifiers="svm",
    cv=RepeatedHoldout(30, stratify=False),
    random_state=0,
)

# %%
# The map shows the whole cohort, but the flags come from 100 resamples of it. A sample beyond its
# fence gets no ring unless it is detected in clearly more than half of those that draw it.
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
plotting.BagplotDisplay.from_detector(result.detector, n_names=0, ax=left)
plotting.PerformanceCurveDisplay.from_comparison(result, "accuracy", ax=right)
left.set_title("Which samples does the bagplot flag?")
right.set_title("What does removing them change?")
plt.show()

# %%
# B and C leave the outliers out of their test sets too, so part of their gain is only an easier
# test. To learn what removal buys on future samples, add strategy D.
gains = result.gain_sources("accuracy").xs(50, level="n_genes")
print(gains.droplevel(["classifier", "metric"]).round(3))
