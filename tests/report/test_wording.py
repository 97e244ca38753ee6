import numpy as np
import pandas as pd
import pytest

from skoutlierprob.report._performance_sentences import (
    against_guessing,
    optimistic_end,
    removal_verdict,
)
from skoutlierprob.report._wording import number, series


@pytest.mark.parametrize(
    ("mean", "low", "high", "words"),
    [
        (0.05, 0.01, 0.09, "raised balanced accuracy by more than noise: +5.0 percentage points"),
        (
            -0.05,
            -0.09,
            -0.01,
            "lowered balanced accuracy by more than noise: −5.0 percentage points",
        ),
        (0.05, -0.01, 0.11, "interval −1.0 to +11.0), which cannot be told from noise"),
        (0.05, 0.0, 0.1, "cannot be told from noise"),
        (0.05, np.nan, np.nan, "no valid interval"),
        (-0.005, -0.005, -0.005, "no valid interval"),
        (0.0, 0.0, 0.0, "the same in every split"),
        (np.nan, np.nan, np.nan, "could not be measured"),
    ],
)
def test_only_an_interval_without_zero_is_more_than_noise(mean, low, high, words):
    assert words in removal_verdict(pd.Series({"mean": mean, "low": low, "high": high}))


@pytest.mark.parametrize(
    ("c", "n_removed", "words"),
    [
        (0.95, 3, "95.0%. That is the optimistic end"),
        (0.85, 3, "no higher than A"),
        (0.9001, 3, "no higher than A"),
        (0.9, 0, "equals A"),
        (np.nan, 3, "could not be compared"),
    ],
)
def test_c_is_worded_as_it_came_out(c, n_removed, words):
    assert words in optimistic_end(c, 0.9, n_removed)


def test_a_result_below_guessing_is_not_said_to_equal_it():
    result = {"balanced_accuracy": 0.3, "low": 0.16, "high": 0.48, "beats_guessing": False}
    sentence = against_guessing(pd.Series(result | {"guessing_balanced_accuracy": 0.5}))
    assert "no better than guessing" in sentence
    assert "cannot be told" not in sentence


def test_numbers_and_lists():
    assert [number(x, "+.1f") for x in (-0.01, -1, 1, np.nan)] == ["0.0", "−1.0", "+1.0", "–"]
    assert [series(range(n), 2) for n in (0, 1, 3, 5)] == [
        "",
        "0",
        "0, 1 and 2",
        "0, 1 and 3 others",
    ]


@pytest.mark.parametrize(
    ("mean", "low", "start"),
    [
        (0.6, 0.45, "The classifier is no better than guessing"),
        (0.83, 0.46, "The classifier cannot be told from guessing, since there are too few"),
        (0.6, 0.55, "On samples that it was not trained on"),
    ],
)
def test_what_cannot_be_told_from_guessing_says_so_first(mean, low, start):
    result = {"balanced_accuracy": mean, "low": low, "high": 0.99, "beats_guessing": low > 0.5}
    assert against_guessing(pd.Series(result | {"guessing_balanced_accuracy": 0.5})).startswith(
        start
    )
