"""What the detectors and the sample sheet say of the samples."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import design
from .._gap_rule import removed_for_gaps
from .._validation import check_mask, check_per_sample
from ..detection import BootstrapOutlierProbability
from ._detectors import describe_detectors
from ._outliers import outlier_table

_MOST_CROSSED = 14  # More columns do not fit on the page.


class SampleEvidence:
    """The findings on the samples, each computed when it is first needed.

    The arguments are those of `SampleReport`. `y` stands in where there is no detector.
    """

    def __init__(
        self,
        detectors: Iterable[BootstrapOutlierProbability],
        annotations: pd.DataFrame | None,
        batch: Any,
        gene_symbols: pd.Series | None,
        gappy_samples: Any,
        y: pd.Series | None,
    ) -> None:
        self.detectors = describe_detectors(detectors)
        self.found = self.detectors[0].found if self.detectors else None
        self.gene_symbols = gene_symbols
        if self.found is not None:
            self.names = self.found.sample_names_.to_flat_index().rename("sample")
            self.y = _classes_of(self.found, self.names)
        elif y is not None:
            self.names = y.index
            self.y = y
        else:
            raise ValueError("detectors must hold at least one fitted detector.")

        self.sheet = pd.DataFrame(index=self.names)
        if annotations is not None:
            self.sheet = _without_labels(design.rows_of(annotations, self.names), self.y)
        self.batch_name = None if batch is None else _enter_batches(batch, self.sheet)
        self.has_many_gaps = np.zeros(len(self.names), dtype=bool)
        if gappy_samples is not None:
            self.has_many_gaps = check_mask(gappy_samples, self.sheet, "gappy_samples")

    @cached_property
    def is_gappy(self) -> pd.Series:
        """Whether each sample is a suspect for its gaps."""
        assert self.found is not None
        return pd.Series(
            removed_for_gaps(self.has_many_gaps, self.found.cohort_.labels), self.names
        )

    @cached_property
    def logs(self) -> pd.DataFrame:
        """The values that the first detector was given, with the batches' offsets still in them."""
        assert self.found is not None
        return pd.DataFrame(self.found.cohort_.values, self.names, copy=False)

    @cached_property
    def annotations(self) -> pd.DataFrame:
        """The columns of the sheet that say something, as categories or numbers."""
        return design.typed_annotations(self.sheet)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The `outlier_table`, with the `reason` for each flag in plain words."""
        table = outlier_table(detector.found for detector in self.detectors)
        # Whatever fills a sample's gaps is no measurement, so its flag rests on the gaps alone.
        is_gappy = self.is_gappy.loc[table.index]
        table["outlier"] |= is_gappy
        table.loc[is_gappy, "outlier_probability"] = 1.0  # It has its gaps in every resample.
        table["kind"] = table["kind"].astype(object).mask(is_gappy, "unlike_class")
        table["conflicting_class"] = table["conflicting_class"].mask(is_gappy, None)

        peers = "the other samples" if self.y is None else "the rest of its class"
        reasons = pd.Series("", table.index, dtype=object).mask(table["outlier"], f"unlike {peers}")
        rivals = table["conflicting_class"].dropna()
        reasons.loc[rivals.index] = [f"looks like {rival}" for rival in rivals]
        reasons.loc[is_gappy] = "far more gaps (missing values) than the other samples"
        table.insert(table.columns.get_loc("n_flags"), "reason", reasons)
        return table.sort_values("outlier", ascending=False, kind="stable")

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The rows of `verdicts` that are flagged."""
        return self.verdicts[self.verdicts["outlier"]]

    @cached_property
    def suspect_genes(self) -> dict[Any, pd.DataFrame]:
        """The genes that set each suspect apart."""
        assert self.found is not None
        genes = self.found.explain_outliers()
        explained = set(genes.index.get_level_values("sample")) - set(self.names[self.is_gappy])
        return {
            sample: genes.loc[[sample]].droplevel("sample")
            for sample in self.suspects.index
            if sample in explained
        }

    @cached_property
    def groups(self) -> list[design.SuspectGroup]:
        """The suspects that resemble each other."""
        flagged = self.names.isin(self.suspects.index) & ~self.is_gappy.to_numpy()
        groups = design.group_suspects(self.logs, self.y, flagged, self.annotations)
        # Wrong labels resemble each other as any samples of one class do, which is no finding.
        kinds = self.suspects["kind"]
        return [
            group
            for group in groups
            if group.annotation is not None or (kinds.loc[group.samples] == "unlike_class").any()
        ]

    @cached_property
    def associations(self) -> pd.DataFrame:
        """How far each annotation decides the class."""
        y = pd.Series(0, self.names) if self.y is None else self.y
        technical = [] if self.batch_name is None else [self.batch_name]
        return design.class_associations(self.annotations, y, technical)

    @cached_property
    def confounded_counts(self) -> pd.DataFrame | None:
        """Samples by class and by the technical annotation that goes most with it, if one does."""
        linked = self.associations.query("technical and link != 'none'").index
        if linked.empty or self.annotations[linked[0]].nunique() > _MOST_CROSSED:
            return None
        return pd.crosstab(self.y, self.annotations[linked[0]])

    @cached_property
    def variance(self) -> pd.Series:
        """The share of the variance that each annotation explains."""
        if self.found is None or self.annotations.empty:
            return pd.Series(dtype=float, name="variance_explained")
        return design.variance_explained(self.logs, self.annotations)

    @cached_property
    def class_variance(self) -> float:
        """The share of the variance that the class explains."""
        classes = pd.DataFrame({"class": pd.Categorical(self.y)}, self.names)
        return design.variance_explained(self.logs, classes).get("class", np.nan)

    @cached_property
    def contradictions(self) -> pd.DataFrame:
        """The samples whose expression contradicts an annotation."""
        assert self.found is not None
        seed = self.found.random_state
        return design.find_contradictions(self.logs, self.annotations, self.y, random_state=seed)

    @cached_property
    def twins(self) -> pd.DataFrame:
        """The pairs of replicates, with those of different classes first."""
        assert self.found is not None
        pairs = self.found.replicates_
        if self.y is None:
            return pairs.assign(same_class=True)
        classes = {
            "class": self.y.loc[pairs["sample"]].to_numpy(),
            "other_class": self.y.loc[pairs["other"]].to_numpy(),
        }
        return pairs.assign(**classes).sort_values("same_class", kind="stable")

    def sheet_row(self, sample: Any) -> pd.Series:
        """A sample's annotations that tell it from others, the most telling first."""
        differs = self.sheet.columns[self.sheet.nunique(dropna=False) > 1]
        names = list(dict.fromkeys([*self.variance.index, *differs]))
        return self.sheet[names].astype(object).loc[sample].dropna()

    def symbols(self, genes: Iterable[Any]) -> list[Any]:
        """Each gene's symbol, or its id where it has none."""
        if self.gene_symbols is None:
            return list(genes)
        symbols = [(self.gene_symbols.get(gene), gene) for gene in genes]
        return [gene if pd.isna(symbol) else symbol for symbol, gene in symbols]

    def with_symbols(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by gene, with a first column `symbol` if symbols are known."""
        if self.gene_symbols is not None:
            table.insert(0, "symbol", self.symbols(table.index.get_level_values(-1)))
        return table


def _classes_of(found: BootstrapOutlierProbability, names: pd.Index) -> pd.Series | None:
    cohort = found.cohort_
    if cohort.classes is None:
        return None
    return pd.Series(cohort.classes[cohort.labels], names, name="class")


def _without_labels(sheet: pd.DataFrame, y: pd.Series | None) -> pd.DataFrame:
    """A copy of the sheet without the column that the labels were taken from."""
    if y is None:
        return sheet.copy()
    copies = _columns_equal_to(y.to_numpy(), sheet)
    return sheet.drop(columns=[name for name in copies if not design.is_technical(name)])


def _enter_batches(batch: Any, sheet: pd.DataFrame) -> Any:
    """Make the batches a categorical column of the sheet, and give its name."""
    batches = check_per_sample(batch, sheet, "batch")
    name = getattr(batch, "name", None) or "batch"
    copies = _columns_equal_to(batches, sheet)
    if copies and name not in copies:
        name = copies[0]
    column = pd.Series(batches, sheet.index)
    if name in sheet:
        column = column.astype(object).where(sheet[name].notna())  # A blank in the sheet stays one.
    sheet[name] = pd.Categorical(column)
    return name


def _columns_equal_to(values: np.ndarray, sheet: pd.DataFrame) -> list[Any]:
    text = list(map(str, values))
    return [name for name, column in sheet.items() if list(map(str, column)) == text]
