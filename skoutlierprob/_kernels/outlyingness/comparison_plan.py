"""Who is compared with whom: classes, independent groups, and the weight of each sample."""

from typing import NamedTuple

import numpy as np

from ..statistics.thinning import spaced

SMALLEST_CLASS = 3  # Of two samples that differ, nobody can say which is the odd one.
# A ridge fit's cost grows with the cube of its samples, and its quality slowly. So it takes all of
# a cohort up to the first size, and then half, up to the second.
_WHOLE_CORE = 300
_LARGEST_CORE = 1000
_FEWEST_A_CLASS_IN_CORE = 10


class Plan(NamedTuple):
    """A cohort's classes, groups and batches."""

    labels: np.ndarray
    groups: np.ndarray
    """A sample is never compared with others of its own group."""
    in_batch: np.ndarray
    """Samples × batches: the members of each batch whose offset was removed."""
    weights: np.ndarray
    """A group's samples in one class share a weight of 1, since they are one observation."""
    members: list[np.ndarray]
    """Each class's samples, in an order that does not depend on that of the table."""
    classes: list[int]
    """The classes that are judged."""

    @property
    def judged(self) -> np.ndarray:
        """A mask of the samples of those classes."""
        return np.isin(self.labels, self.classes)

    @property
    def sizes(self) -> np.ndarray:
        """The number of independent observations in each class."""
        return np.bincount(self.labels, self.weights)


def make_plan(
    labels: np.ndarray, groups: np.ndarray, in_batch: np.ndarray, order: np.ndarray
) -> Plan:
    members = [order[labels[order] == label] for label in range(labels.max() + 1)]
    classes = [label for label, rows in enumerate(members) if len(rows) >= SMALLEST_CLASS]
    groups = groups.copy()
    weights = np.ones(len(labels))
    for label in classes:
        rows = members[label]
        _, inverse, sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
        if len(sizes) >= SMALLEST_CLASS:
            weights[rows] = 1 / sizes[inverse]
        else:
            # A class from one or two donors has only its own samples to go by.
            groups[rows] = groups.max() + 1 + np.arange(len(rows))
    return Plan(labels, groups, in_batch, weights, members, classes)


def core_size(n_samples: int) -> int:
    """How many of so many samples a ridge regression is fitted to."""
    return min(n_samples, max(_WHOLE_CORE, n_samples // 2), _LARGEST_CORE)


def ridge_core(plan: Plan, trusted: np.ndarray) -> np.ndarray:
    """The trusted samples that a ridge regression is fitted to, with every class among them."""
    n_trusted = int(trusted.sum())
    share = core_size(n_trusted) / n_trusted
    parts = []
    for members in plan.members:
        rows = members[trusted[members]]
        parts.append(spaced(rows, max(_FEWEST_A_CLASS_IN_CORE, round(share * len(rows)))))
    return np.concatenate(parts)


def can_learn_from(plan: Plan, trusted: np.ndarray) -> bool:
    """Whether every judged class keeps a trusted sample when any one group is held out."""
    for label in plan.classes:
        rows = plan.members[label]
        if len(np.unique(plan.groups[rows[trusted[rows]]])) < 2:
            return False
    return True
