"""
Grid search over gene counts
============================

Choose the number of genes, and whether to remove outliers from training, with scikit-learn's
``GridSearchCV``. :doc:`/pipelines` explains the steps.
"""

# %%
# Simulate log values of 150 samples, of which 14 are faulty and look like the other class. Set a
# third aside, since the best score of a search is optimistic.
import matplotlib.pyplot as plt
import pandas as pd
from imblearn.pipeline import Pipeline
from sklearn.model_selection import GridSearchCV, train_test_split

from skoutlierprob import (
    ModeratedTSelector,
    OutlierRemover,
    RepeatedHoldout,
    classifiers,
    datasets,
)

X, y, _ = datasets.make_expression_outliers(
    n_regular=68, n_outliers=7, outlier_position=1, shared_shift=False, random_state=0
)
X_train, X_test, y_train, y_test = train_test_split(
    X, y, test_size=1 / 3, stratify=y, random_state=0
)

# %%
# Use imbalanced-learn's Pipeline, because scikit-learn's cannot drop samples. The remover acts on
# training sets alone, so all candidates are scored on the same test samples.
remover = OutlierRemover(random_state=0)
model = Pipeline(
    [("remove", remover), ("select", ModeratedTSelector()), ("classify", classifiers.PlattSVM())]
)
gene_counts = [2, 5, 10, 20, 50, 100, 200]
grid = {"remove": ["passthrough", remover], "select__k": gene_counts}
cv = RepeatedHoldout(8, random_state=0)
search = GridSearchCV(model, grid, cv=cv, scoring="balanced_accuracy").fit(X_train, y_train)

print(search.best_params_)
print(f"Balanced accuracy on the samples set aside: {search.score(X_test, y_test):.2f}")

# %%
# The curves show how much each choice matters. Nobody removes the faulty samples from the test
# sets, which keeps both curves below 1.
results = pd.DataFrame(search.cv_results_)
results["training"] = "Without outliers"
results.loc[results["param_remove"] == "passthrough", "training"] = "All samples"

figure, ax = plt.subplots(figsize=(8, 3.6), layout="constrained")
for training, rows in results.groupby("training"):
    ax.plot(rows["param_select__k"], rows["mean_test_score"], marker="o", label=training)
ax.set(xscale="log", xlabel="Number of genes", ylabel="Mean balanced accuracy")
ax.set_xticks(gene_counts, gene_counts)
ax.legend(title="Trained on", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
plt.show()
