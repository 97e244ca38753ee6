"""A diagnostic model's recipe, in sentences for the methods of a report."""

from .._phrases import counted
from ..classifiers import PRESETS, preset_name
from ..diagnosis import DiagnosticModel
from ._wording import number, series


def describe_model(model: DiagnosticModel) -> list[str]:
    """Say how the model predicts, and what its declining promises."""
    preset = preset_name(model.classifier_)
    title = PRESETS[preset].title if preset else type(model.classifier_).__name__
    sentences = [
        f"The model was trained with skoutlierprob {model.package_version_} to tell "
        f"{series(model.classes_)} apart. Its classifier ({title}) uses "
        f"{len(model.selected_genes_):,} of {counted(model.n_features_in_, 'gene')}, which were "
        "chosen by moderated t."
    ]
    if model.uses_ranks_:
        sentences.append(
            "Each sample is turned into normal scores of its own gene ranks, so new values may be "
            "logged or not, and in any unit."
        )
    else:
        sentences.append(
            "It has too few genes for ranks, so new values must be of the same kind as in training "
            f"({model.values_})."
        )
    if getattr(model.classifier_, "class_weight", None) == "balanced":
        sentences.append("Its probabilities take all classes to be equally common.")
    return [*sentences, decline_promise(model)]


def decline_promise(model: DiagnosticModel) -> str:
    """Say how many sound samples may be declined, or that the cohort was too small to say."""
    guard = model.guard_
    rate = f"{number(100 * guard.decline_rate, 'g')}%"
    if guard.smallest_pvalue_ <= guard.decline_rate:
        return (
            "A sample is declined when it is unlike every class of the training data. On average, "
            f"that happens to at most {rate} of sound samples from the same source."
        )
    n_independent = round(1 / guard.smallest_pvalue_) - 1
    return (
        f"The training data has {counted(n_independent, 'independent sample')}, too few for a "
        f"decline rate of {rate}. Only samples that are grossly unlike it are declined, so milder "
        "faults will pass."
    )
