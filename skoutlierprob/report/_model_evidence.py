"""What a comparison says of the model that the report opens with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..evaluation import StrategyComparison
from ._sample_evidence import SampleEvidence


@dataclass
class ModelEvidence:
    """The findings on one model, each computed when it is first needed.

    The fields but `samples` are the arguments of `Report`.
    """

    comparison: StrategyComparison
    samples: SampleEvidence
    classifier: str
    n_genes: int
    threshold_path: bool
    n_jobs: int | None
    verbose: bool

    @property
    def choice(self) -> dict:
        """The arguments that pick this model in the methods of the comparison."""
        return {"classifier": self.classifier, "n_genes": self.n_genes}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each measure, by strategy and metric."""
        return self.comparison.summary(**self.choice).droplevel(["classifier", "n_genes"])

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each other strategy minus A, by strategy and metric."""
        return self.comparison.differences(**self.choice).droplevel(["classifier", "n_genes"])

    @cached_property
    def is_complete(self) -> bool:
        """Whether the model could be fitted in every split, under every strategy."""
        return not self.summary["n_failed"].any()

    @cached_property
    def is_measured(self) -> bool:
        """Whether the model has a balanced accuracy with all samples."""
        return pd.notna(self.summary.loc[("A", "balanced_accuracy"), "mean"])

    @cached_property
    def guessing(self) -> pd.Series:
        """The model with all samples, against guessing."""
        return self.comparison.against_guessing(**self.choice).loc["A"]

    @cached_property
    def recall(self) -> pd.DataFrame:
        """The share of each class that is recognised, by strategy and class."""
        return self.comparison.recall(**self.choice)

    @cached_property
    def batches_left_out(self) -> StrategyComparison | None:
        """The model tested on whole batches that it was not trained on, if the design allows."""
        if self.comparison.batch is None or self.comparison.batch_obstacle():
            return None
        return self.comparison.leave_batches_out(**self.choice, n_jobs=self.n_jobs)

    @cached_property
    def parts_twins(self) -> bool:
        """Whether some split trains on a sample and tests on its replicate."""
        twins = self.samples.twins
        first = self.comparison.y.index.get_indexer(twins["sample"])
        second = self.comparison.y.index.get_indexer(twins["other"])
        is_compared = (first >= 0) & (second >= 0)
        pairs = np.array([first[is_compared], second[is_compared]])
        return any(
            (np.isin(pairs, train) & np.isin(pairs[::-1], test)).any()
            for train, test in self.comparison.splits
        )

    @property
    def shifted_strategy(self) -> str | None:
        """The strategy whose gene ranks are set against A's."""
        strategies = [name for name in "CDB" if name in self.comparison.strategies]
        if strategies[:2] == ["C", "D"] and not self.comparison.excluded["C"].any():
            return "D"  # C is A again.
        return strategies[0] if strategies else None
