"""The model file's format, as docs/model-file.md describes it. Version 1 must always open."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._version import __version__
from ..classifiers import export_preset, rebuild_preset
from ..detection import NewSampleGuard
from ._archive import ModelFileError, Place, damaged, foreign, read_arrays, write_arrays
from ._recalibration import Recalibration
from ._scales import LogScale, RankScale
from ._signature import Signature

FORMAT = "skoutlierprob model"
FORMAT_VERSION = 1

_SCALES: dict[str, type[RankScale | LogScale]] = {"ranks": RankScale, "logs": LogScale}
# The kind of number and the dimensions of each array. Presets and LogExpression check their own.
_ARRAYS = {
    "signature/genes": ("i", "chosen genes"),
    "signature/floor": ("f",),
    "signature/fillings": ("f", "chosen genes"),
    "signature/gap_limits": ("f", "gap limits"),
    "recalibration/slope": ("f",),
    "recalibration/offsets": ("f", "classes"),
    "guard/sizes": ("i", "classes"),
    "guard/means": ("f", "classes", "genes"),
    "guard/scales": ("f", "genes"),
    "guard/axes": ("f", "axes", "genes"),
    "guard/markers": ("i", "markers"),
    "guard/centres": ("f", "measures"),
    "guard/spreads": ("f", "measures"),
    "guard/scores": ("f", "scores"),
    "guard/weights": ("f", "scores"),
}
_RANK_ARRAYS = {"scale/usual_ranks": ("i", "genes"), "scale/measured": ("b", "genes")}
_POSITIONS = ("signature/genes", "guard/markers", "scale/usual_ranks")
_POSITIVE = ("recalibration/slope", "guard/sizes", "guard/scales", "guard/spreads", "guard/weights")
_MAY_BE_INFINITE = ("signature/floor", "guard/scores")
# The types that each entry of the description and of its recipe may have.
_ENTRIES = {
    "package_version": (str,),
    "recipe": (dict,),
    "values": (str,),
    "scale": (str,),
    "n_genes": (int,),
    "genes": (list, type(None)),
    "classifier": (dict,),
}
_RECIPE = {
    "classifier": (str, type(None)),
    "n_genes": (int,),
    "decline_rate": (float,),
    "values": (str,),
    "balanced": (bool,),
    "random_state": (int, type(None)),
}


class StoredModel(NamedTuple):
    """All that a model file holds."""

    recipe: dict[str, Any]
    """The model's parameters. Its `classifier` is None if that was an instance of a preset."""
    values: str
    """What the training values were taken for."""
    genes: list[str] | None
    """Names of all training genes, if they had any."""
    scale: RankScale | LogScale
    signature: Signature
    classifier: Any
    recalibration: Recalibration
    guard: NewSampleGuard
    package_version: str = __version__


def write_model(place: Place, model: StoredModel) -> None:
    """Write a model in the current format."""
    classifier, classifier_arrays = export_preset(model.classifier)
    description = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "package_version": model.package_version,
        "recipe": model.recipe,
        "values": model.values,
        "scale": model.scale.name,
        "classifier": classifier,
        "n_genes": model.guard.n_features_in_,
        "genes": model.genes,
    }
    arrays = {"description": np.array(json.dumps(description))}
    parts = {
        "scale": model.scale.to_arrays(),
        "signature": model.signature._asdict(),
        "classifier": classifier_arrays,
        "recalibration": model.recalibration._asdict(),
        "guard": model.guard.to_arrays(),
    }
    for part, contents in parts.items():
        arrays |= {f"{part}/{name}": np.asarray(array) for name, array in contents.items()}
    write_arrays(place, arrays)


def read_model(place: Place) -> StoredModel:
    """Read and check a model file, or raise a ModelFileError that names it and the cause."""
    try:
        return _unpack(read_arrays(place))
    except ModelFileError as error:
        subject = "The file" if hasattr(place, "read") else f"The file {place}"
        raise ModelFileError(f"{subject} {error}.") from error.__cause__


def _unpack(arrays: dict[str, np.ndarray]) -> StoredModel:
    description = _read_description(arrays)
    try:
        classifier = rebuild_preset(description["classifier"], _part(arrays, "classifier"))
    except ValueError as error:
        raise damaged("its classifier cannot be rebuilt") from error
    lengths = {
        "genes": description["n_genes"],
        "chosen genes": classifier.n_features_in_,
        "classes": len(classifier.classes_),
        "gap limits": 2,
        "measures": 3,
    }
    forms = _ARRAYS | _RANK_ARRAYS if description["scale"] == RankScale.name else _ARRAYS
    for name, form in forms.items():
        _check_form(name, arrays.get(name), form, lengths)
        _check_range(name, arrays[name], description["n_genes"])
    try:
        scale = _SCALES[description["scale"]].from_arrays(_part(arrays, "scale"))
    except ValueError as error:
        raise damaged("its scale cannot be rebuilt") from error
    if isinstance(scale, LogScale) and scale.step.support_.tolist() != [True] * lengths["genes"]:
        raise damaged("its scale is for other genes")

    recipe = {name: description["recipe"][name] for name in _RECIPE}
    return StoredModel(
        recipe=recipe,
        values=description["values"],
        genes=description["genes"],
        scale=scale,
        signature=_record(Signature, arrays, "signature"),
        classifier=classifier,
        recalibration=_record(Recalibration, arrays, "recalibration"),
        guard=NewSampleGuard.from_arrays(_part(arrays, "guard"), recipe["decline_rate"]),
        package_version=description["package_version"],
    )


def _read_description(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    text = arrays.get("description")
    if text is None or text.dtype.kind != "U" or text.ndim:
        raise foreign("it has no description")
    try:
        description = json.loads(text.item())
    except (ValueError, RecursionError):
        raise damaged("its description is not JSON") from None
    if not isinstance(description, dict) or description.get("format") != FORMAT:
        raise foreign("its description names another format")

    version = description.get("format_version")
    if type(version) is not int or version < 1:
        raise damaged("it has no format version")
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"has format version {version}, from a newer release of skoutlierprob. This release "
            f"({__version__}) reads up to version {FORMAT_VERSION}. Upgrade skoutlierprob"
        )

    _check_entries(description, _ENTRIES)
    _check_entries(description["recipe"], _RECIPE)
    if description["scale"] not in _SCALES or not 0 < description["recipe"]["decline_rate"] < 1:
        raise damaged("its scale or its decline rate is impossible")
    genes = description["genes"]
    if genes is not None:
        are_text = all(isinstance(gene, str) for gene in genes)
        if not (are_text and len(genes) == len(set(genes)) == description["n_genes"]):
            raise damaged("its genes do not each have a name of their own")
    return description


def _check_entries(entries: Mapping[str, Any], types: Mapping[str, tuple[type, ...]]) -> None:
    wrong = [key for key in types if key not in entries or type(entries[key]) not in types[key]]
    if wrong:
        raise damaged(f"the entry {wrong[0]!r} of its description is missing or of the wrong type")


def _check_form(
    name: str, array: np.ndarray | None, form: tuple[str, ...], lengths: dict[str, int]
) -> None:
    """Check an array's type and shape. A dimension that is met first here joins `lengths`."""
    kind, *dimensions = form
    if array is None or array.dtype.kind != kind or array.ndim != len(dimensions):
        raise damaged(f"the array {name!r} is missing or of the wrong type")
    expected = tuple(map(lengths.setdefault, dimensions, array.shape))
    if array.shape != expected:
        raise damaged(f"the array {name!r} has the shape {array.shape}, and not {expected}")


def _check_range(name: str, array: np.ndarray, n_genes: int) -> None:
    is_valid = ~np.isnan(array) if name in _MAY_BE_INFINITE else np.isfinite(array)
    if name in _POSITIONS:
        is_valid = (array >= 0) & (array < n_genes) & (len(np.unique(array)) == len(array))
    if name in _POSITIVE:
        is_valid &= array > 0
    if name == "guard/scores":
        is_valid &= array == np.sort(array)
    if not is_valid.all():
        raise damaged(f"the array {name!r} holds impossible values")


def _record(kind: Any, arrays: Mapping[str, np.ndarray], part: str) -> Any:
    """Fill a named tuple. Indexing by () turns an array without dimensions into its number."""
    return kind(*(arrays[f"{part}/{name}"][()] for name in kind._fields))


def _part(arrays: Mapping[str, np.ndarray], part: str) -> dict[str, np.ndarray]:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
