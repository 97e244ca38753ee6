from ._archive import ModelFileError as ModelFileError
from ._cohort_finding import UnlikeCohortWarning as UnlikeCohortWarning
from ._cohort_finding import cohort_finding as cohort_finding
from ._gene_matching import MissingGenesWarning as MissingGenesWarning
from ._held_out import validate_by_folds as validate_by_folds
from ._model import DiagnosticModel as DiagnosticModel
from ._performance import Validation as Validation
