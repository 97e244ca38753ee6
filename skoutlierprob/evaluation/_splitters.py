"""Random splits that stay paired when samples are excluded, and that keep donors whole."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from .._validation import check_count, check_mask, check_per_sample, encode_labels, sample_names
from ..detection import kept_rows

# Small resamples are drawn many at a time, so that NumPy's cost for a call is shared among them.
_DRAWS_AT_ONCE = 5000


class _DonorSplitter(BaseCrossValidator):
    """Draws donors within strata. Without `groups`, each sample is its own donor."""

    __metadata_request__split: ClassVar = {"groups": True}

    n_repeats: int
    stratify: bool
    exclude: Any
    random_state: Any

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Give the number of splits.

        Parameters
        ----------
        X : object, default=None
            Ignored.
        y : object, default=None
            Ignored.
        groups : object, default=None
            Ignored.

        Returns
        -------
        int
            The number of repeats.
        """
        return self.n_repeats

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the positions of the training and the test samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            The full data.
        y : array-like of shape (n_samples,), default=None
            Classes, to stratify by.
        groups : array-like of shape (n_samples,), default=None
            Donors. All samples of a donor go to the same side.

        Yields
        ------
        train : ndarray
            The positions of the training samples.
        test : ndarray
            The positions of the test samples.
        """
        check_count(self.n_repeats, "n_repeats")
        rows = np.arange(len(sample_names(X)))
        classes = None
        labels = np.zeros_like(rows)
        if y is not None:
            classes, labels = encode_labels(y, X)
        donors = rows if groups is None else pd.factorize(check_per_sample(groups, X, "groups"))[0]
        n_donors = donors.max() + 1
        if n_donors < 2:
            raise ValueError("A split needs at least two samples, from two different groups.")
        if self.exclude is not None:
            rows = kept_rows(check_mask(self.exclude, X, "exclude"), labels, classes)

        if not self.stratify:
            labels = np.zeros_like(labels)
        has_class = np.zeros((n_donors, labels.max() + 1), dtype=bool)
        has_class[donors, labels] = True
        draws = self._draws(_strata(has_class), has_class, check_random_state(self.random_state))
        donors = donors[rows]
        for drawn in islice(draws, self.n_repeats):
            copies = drawn[donors]
            yield rows.repeat(copies), rows[copies == 0]

    @abstractmethod
    def _draws(
        self, members: list[np.ndarray], has_class: np.ndarray, rng: np.random.RandomState
    ) -> Iterator[np.ndarray]:
        """Endless splits, as how often each donor is in training, from the strata's donors."""


def _strata(has_class: np.ndarray) -> list[np.ndarray]:
    """The donors that share each set of classes, from a donors × classes mask."""
    # Each row is read as one string of bits, which is much faster than np.unique(axis=0).
    packed = np.packbits(has_class, axis=1)
    _, strata = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    return [np.flatnonzero(strata == stratum) for stratum in range(strata.max() + 1)]


class RepeatedHoldout(_DonorSplitter):
    """The paper's repeated random split, with samples excluded only after splitting.

    Splitters with one seed therefore differ in nothing but `exclude`, and their scores are paired.

    Parameters
    ----------
    n_repeats : int, default=100
        Number of splits.
    train_size : float or int, default=2/3
        Share or number of the samples to train on; with `groups`, of the donors.
    stratify : bool, default=True
        Whether to keep the class proportions, and each class on both sides, or else in training.
        Donors are stratified by the set of classes that they have. False is the paper's split.
    exclude : array-like of bool of shape (n_samples,), default=None
        Samples to drop from both sides.
    random_state : int, RandomState or None, default=None
        Seed.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob import RepeatedHoldout
    >>> X, y = np.zeros((6, 1)), [0, 0, 0, 1, 1, 1]
    >>> train, test = next(RepeatedHoldout(exclude=np.arange(6) == 4, random_state=0).split(X, y))
    >>> sorted([*train.tolist(), *test.tolist()])
    [0, 1, 2, 3, 5]
    """

    def __init__(
        self,
        n_repeats: int = 100,
        *,
        train_size: float = 2 / 3,
        stratify: bool = True,
        exclude: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_repeats = n_repeats
        self.train_size = train_size
        self.stratify = stratify
        self.exclude = exclude
        self.random_state = random_state

    def _draws(
        self, members: list[np.ndarray], has_class: np.ndarray, rng: np.random.RandomState
    ) -> Iterator[np.ndarray]:
        n = len(has_class)
        n_train = self._n_train(n)
        # Only a stratum of one donor can leave a class on one side.
        needs_mending = min(map(len, members)) == 1
        while True:
            shuffled = [members[stratum] for stratum in rng.permutation(len(members)).tolist()]
            # Rounding the running total, from a random start, is fair to each stratum and adds up.
            carried = int(rng.randint(n))
            copies = np.zeros(n, dtype=int)
            for donors in shuffled:
                share, carried = divmod(carried + len(donors) * n_train, n)
                count = min(max(share, 1), len(donors) - 1) if len(donors) > 1 else share
                copies[rng.permutation(donors)[:count]] = 1
            yield _with_classes_on_both_sides(copies, has_class, rng) if needs_mending else copies

    def _n_train(self, n: int) -> int:
        size = self.train_size
        if isinstance(size, Integral) and 0 < int(size) < n:
            return int(size)
        if isinstance(size, Real) and 0 < size < 1:
            return min(max(round(size * n), 1), n - 1)
        raise ValueError(
            f"train_size must be a share between 0 and 1 or a count below {n}, not {size!r}."
        )


def _with_classes_on_both_sides(
    copies: np.ndarray, has_class: np.ndarray, rng: np.random.RandomState
) -> np.ndarray:
    """Move donors until each class is in training, and in testing too if it can spare one."""
    for donors in has_class.T:
        if not copies[donors].any():
            copies[rng.choice(np.flatnonzero(donors))] = 1
    for donors in has_class.T:
        if copies[donors].all():
            needed = has_class[:, copies @ has_class == 1].any(axis=1)
            spare = np.flatnonzero(donors & ~needed)
            if len(spare):
                copies[rng.choice(spare)] = 0
    if copies.all():
        raise ValueError("No sample is left to test on: too few samples or groups a class.")
    return copies


class BootstrapSplit(_DonorSplitter):
    """Train on a bootstrap resample, with its repeats, and test on the samples it left out.

    Parameters
    ----------
    n_repeats : int, default=100
        Number of resamples. One that leaves nothing out is drawn again.
    stratify : bool, default=True
        Whether to resample within classes. Donors are stratified by their set of classes.
    exclude : array-like of bool of shape (n_samples,), default=None
        Samples to drop from both sides, after drawing.
    random_state : int, RandomState or None, default=None
        Seed.

    See Also
    --------
    point632_score : Corrects the pessimism of these splits.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob import BootstrapSplit
    >>> train, test = next(BootstrapSplit(random_state=0).split(np.zeros((8, 1))))
    >>> len(train), set(train) & set(test)
    (8, set())
    """

    def __init__(
        self,
        n_repeats: int = 100,
        *,
        stratify: bool = True,
        exclude: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_repeats = n_repeats
        self.stratify = stratify
        self.exclude = exclude
        self.random_state = random_state

    def _draws(
        self, members: list[np.ndarray], has_class: np.ndarray, rng: np.random.RandomState
    ) -> Iterator[np.ndarray]:
        if len(members) == len(has_class):
            raise ValueError("No sample can be left out: too few samples or groups a class.")
        donors = np.concatenate(members)
        sizes = np.array([len(stratum) for stratum in members])
        # Each place in `donors` is filled by a draw from the stratum that it lies in.
        starts = (sizes.cumsum() - sizes).repeat(sizes)
        widths = sizes.repeat(sizes)
        shape = (1 + _DRAWS_AT_ONCE // len(donors), len(donors))
        offsets = np.arange(shape[0])[:, None] * len(donors)
        while True:
            drawn = donors[starts + (rng.random_sample(shape) * widths).astype(int)]
            copies = np.bincount((drawn + offsets).ravel(), minlength=drawn.size).reshape(shape)
            yield from copies[~copies.all(axis=1)]
