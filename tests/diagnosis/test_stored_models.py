"""Files of every released format version open, and give the answers that they gave at first."""

from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from skoutlierprob import DiagnosticModel

FORMAT_1 = Path(__file__).with_name("format_1")
PRESETS_OF_FORMAT_1 = ("svm", "rf", "lda", "dlda", "ccp")


@pytest.mark.filterwarnings("ignore::skoutlierprob.diagnosis.UnlikeCohortWarning")
@pytest.mark.parametrize("name", [*PRESETS_OF_FORMAT_1, "panel", "no_floor", "small_cohort"])
def test_a_file_of_version_1_gives_its_first_answers(name):
    model = DiagnosticModel.load(FORMAT_1 / f"{name}.npz")
    found = model.assess(pd.read_csv(FORMAT_1 / "samples.csv", index_col=0))
    expected = pd.read_csv(FORMAT_1 / f"{name}.csv", index_col=0, keep_default_na=False)
    assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-6)
