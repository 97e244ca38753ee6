"""DiagnosticModel on new samples: what it carries to, what it declines, and how fast it is."""

import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from contamination import CLEAN_KINDS, clean_cohort
from crepes import WrapClassifier
from pyod.models.knn import KNN
from references import load_raw
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from timing import cohort, run_parts, seconds

from skoutlierprob import DiagnosticModel, LogExpression, ModeratedTSelector
from skoutlierprob.classifiers import make_preset

RATE = 0.05
SETS = (
    "all_sex",
    "alon_colon",
    "bladder",
    "brain_degradation",
    "breast_pairs",
    "cervical_mirna",
    "four_tissues",
    "hapmap",
    "kidney",
    "kidney_twice",
    "nci60",
    "two_leukaemia_studies",
    "yeast48",
)


def plain_pipeline():
    return make_pipeline(LogExpression(), ModeratedTSelector(50), make_preset("svm"))


def ours(X, y, donors):
    model = DiagnosticModel(random_state=0).fit(X, y, donors)
    return lambda new: model.assess(new)["declined"].to_numpy()


def crepes(X, y, donors):
    """A split conformal classifier, which declines a sample when no class is plausible."""
    halves = StratifiedGroupKFold(2, shuffle=True, random_state=0)
    train, rest = next(halves.split(X, y, donors))
    rest = rest[np.isin(y[rest], y[train])]
    step = LogExpression().fit(X)
    logs = step.transform(X)
    model = WrapClassifier(plain_pipeline()[1:])
    model.fit(logs[train], y[train])
    model.calibrate(logs[rest], y[rest])
    return lambda new: model.predict_p(step.transform(new), seed=0).max(axis=1) <= RATE


def pyod(X, y, donors):
    step = LogExpression().fit(X)
    model = KNN(contamination=RATE, algorithm="brute").fit(step.transform(X))
    return lambda new: model.predict(step.transform(new)) == 1


METHODS = {"DiagnosticModel": ours, "crepes": crepes, "PyOD KNN": pyod}


@cache
def public_set(name):
    """Values, classes, donors, and which samples nobody has doubted."""
    X, sheet = load_raw(name)
    donors = pd.factorize(sheet.get("donor", sheet.index))[0]
    doubts = sheet.filter(["listed_outlier", "unsure"]).sum(axis=1)
    return X.to_numpy(float), sheet["class"].to_numpy(), donors, doubts.to_numpy() == 0


def folds(X, y, donors, n_folds=5):
    return StratifiedGroupKFold(n_folds, shuffle=True, random_state=0).split(X, y, donors)


def show(title, rows, digits=0):
    """Print shares by row and column, as percentages in a Markdown table."""
    table = 100 * pd.DataFrame(rows).T
    print(f"\n{title}\n\n| | {' | '.join(table)} |\n|{'---|' * (1 + table.shape[1])}")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(f'{share:.{digits}f}' for share in row)} |", flush=True)


def with_mean(rows):
    return {**rows, "Mean": pd.DataFrame(rows).mean(axis=1)}


def other_study():
    X, sheet = load_raw("two_leukaemia_studies")
    logged = np.log2(X.clip(lower=20))
    rows = {}
    for study in sheet["cohort"].unique():
        known = sheet["cohort"] == study
        y, truth = sheet["class"][known], sheet["class"][~known]
        cases = {
            "Both unlogged": (DiagnosticModel(random_state=0), X, X),
            "New study logged": (DiagnosticModel(random_state=0), X, logged),
            "Training logged": (DiagnosticModel(random_state=0), logged, X),
            "Plain pipeline": (plain_pipeline(), X, X),
        }
        rows[f"Trained on {study}"] = {
            case: balanced_accuracy_score(truth, model.fit(old[known], y).predict(new[~known]))
            for case, (model, old, new) in cases.items()
        }
    show("Balanced accuracy on the other leukaemia study, %", rows)


def spoil(X, is_log, rng):
    """The samples shuffled, flat, and with noise of three times the genes' usual spread in logs."""
    logs = X if is_log else LogExpression(drop_unexpressed=False).fit_transform(X)
    noise = rng.normal(0, 3 * np.sqrt(logs.var(axis=0).mean()), X.shape)
    return {
        "Shuffled": rng.permuted(X, axis=1),
        "Constant": np.full(X.shape, np.median(X[X > 0])),
        "Noisy logs": logs + noise if is_log else 2 ** (logs + noise),
        "Noise that spares zeros": X + noise if is_log else X * 2**noise,
    }


def one_cohort():
    """Cross-validate by donor. The listed outliers are in training, but count in no share."""
    rng = np.random.default_rng(0)
    accuracy = {}
    declined = {method: {} for method in METHODS}
    for name in SETS:
        X, y, donors, is_sound = public_set(name)
        cases = {"Sound": X, **spoil(X, LogExpression().fit(X).values_ == "log", rng)}
        predictions = defaultdict(y.copy)
        verdicts = defaultdict(list)
        for train, test in folds(X, y, donors):
            model = DiagnosticModel(random_state=0).fit(X[train], y[train], donors[train])
            predictions["DiagnosticModel"][test] = model.predict(X[test])
            predictions["Plain pipeline"][test] = (
                plain_pipeline().fit(X[train], y[train]).predict(X[test])
            )
            sound = test[is_sound[test]]
            for case, values in cases.items():
                verdicts["DiagnosticModel", case].extend(model.assess(values[sound])["declined"])
            for peer in ("crepes", "PyOD KNN"):
                declines = METHODS[peer](X[train], y[train], donors[train])
                for case, values in cases.items():
                    verdicts[peer, case].extend(declines(values[sound]))
        accuracy[name] = {method: np.mean(said == y) for method, said in predictions.items()}
        for method in METHODS:
            declined[method][name] = {case: np.mean(verdicts[method, case]) for case in cases}
    show("Accuracy within one cohort, %", with_mean(accuracy), digits=1)
    show("Declined by DiagnosticModel, %", with_mean(declined["DiagnosticModel"]), digits=1)
    means = {method: pd.DataFrame(shares).mean(axis=1) for method, shares in declined.items()}
    show("Declined, mean over the cohorts, %", means, digits=1)


def unseen():
    """Leave out each class of five or more samples in turn, and the contaminated kidneys."""
    rows = {}
    for name in ("four_tissues", "bladder", "brain_degradation", "nci60", "all_sex"):
        X, y, donors, is_sound = public_set(name)
        if name == "all_sex":  # Its leukaemias' subtypes, not the sexes.
            sheet = load_raw(name)[1]
            y = np.where(sheet["lineage"] == "T", "T", sheet["mol_biol"])
            is_sound = pd.Series(y).groupby(y).transform("size").to_numpy() >= 5
        shares = defaultdict(list)
        for label in np.unique(y[is_sound]):
            new = is_sound & (y == label)
            known = is_sound & (y != label)
            if new.sum() >= 5:
                for method, fit in METHODS.items():
                    shares[method].append(fit(X[known], y[known], donors[known])(X[new]).mean())
        rows[name] = {method: np.mean(each) for method, each in shares.items()}
        if name == "four_tissues":
            rows["four_tissues, worst"] = {method: min(each) for method, each in shares.items()}

    X, y, donors, _ = public_set("kidney")
    listed = load_raw("kidney")[1]["listed_outlier"].to_numpy() == 1
    rows["kidney, contaminated"] = {
        method: fit(X[~listed], y[~listed], donors[~listed])(X[listed]).mean()
        for method, fit in METHODS.items()
    }
    show("Declined, of a class that training never saw, %", rows)


def bound(n_cohorts=8, n_new=100):
    """Simulate training cohorts of several sizes, and sound samples from the same source."""
    rng = np.random.default_rng(0)
    rows = {}
    for n_donors in (10, 20, 40, 100):
        shares = defaultdict(list)
        for kind in CLEAN_KINDS * n_cohorts:
            X, y = clean_cohort(kind, n_donors // 2 + n_new, 1, rng, n_genes=500)
            known = np.arange(len(y)) % (len(y) // 2) < n_donors // 2
            spread = (X - X.mean(axis=0)).std()
            donors = np.arange(n_donors)
            spoilt = X[known].copy()
            spoilt[::10] = rng.permuted(spoilt[::10], axis=1)
            shares["Clean"].append(ours(X[known], y[known], None)(X[~known]).mean())
            shares["A tenth shuffled"].append(ours(spoilt, y[known], None)(X[~known]).mean())
            thrice = np.repeat(X[known], 3, axis=0)
            thrice += rng.normal(0, spread, thrice.shape)
            declines = ours(thrice, y[known].repeat(3), donors.repeat(3))
            new = X[~known] + rng.normal(0, spread, X[~known].shape)
            shares["Three samples a donor"].append(declines(new).mean())
        rows[f"{n_donors} donors"] = {case: np.mean(each) for case, each in shares.items()}
    show("Sound simulated samples that are declined, %", rows, digits=1)


def speed():
    values, y = cohort(1600, 20_000)
    X = pd.DataFrame(values, columns=[f"gene{number}" for number in range(20_000)])
    X.index = [f"sample{number}" for number in X.index]
    one, reordered, many = X[600:601], X.iloc[600:601, ::-1], X[600:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        DiagnosticModel(random_state=0).fit(X[:600], y[:600]).save(folder / "model.npz")
        model = DiagnosticModel.load(folder / "model.npz")
        one.T.to_csv(folder / "one.csv")
        command = [sys.executable, "-m", "skoutlierprob", "predict", folder / "model.npz"]
        command += [folder / "one.csv", "--out", folder / "results", "--overwrite"]
        rows = {
            "`assess`, one sample": f"{1000 * seconds(lambda: model.assess(one), 25):.1f} ms",
            "`assess`, one sample with its genes in another order": (
                f"{1000 * seconds(lambda: model.assess(reordered), 25):.1f} ms"
            ),
            "`assess`, 1,000 samples": f"{seconds(lambda: model.assess(many)):.2f} s",
            "`skoutlierprob predict`, one sample": (
                f"{seconds(lambda: subprocess.run(command, check=True, capture_output=True)):.2f} s"
            ),
            "The model file": f"{(folder / 'model.npz').stat().st_size / 1e6:.1f} MB",
        }
    print("\n| 20,000 genes, trained on 600 samples | |\n|---|---|")
    for case, figure in rows.items():
        print(f"| {case} | {figure} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_parts(__doc__, other_study, one_cohort, unseen, bound, speed)
