from . import classifiers as classifiers
from . import datasets as datasets
from . import design as design
from . import detection as detection
from . import evaluation as evaluation
from . import genes as genes
from . import io as io
from . import plotting as plotting
from . import report as report
from .detection import Bagplot as Bagplot
from .detection import BootstrapOutlierProbability as BootstrapOutlierProbability
from .detection import LabelConflict as LabelConflict
from .detection import OutlierRemover as OutlierRemover
from .detection import OutlierRemovingClassifier as OutlierRemovingClassifier
from .detection import PCAGrid as PCAGrid
from .detection import ResidualDistance as ResidualDistance
from .evaluation import BootstrapSplit as BootstrapSplit
from .evaluation import RepeatedHoldout as RepeatedHoldout
from .evaluation import StrategyComparison as StrategyComparison
from .evaluation import StrategyScorer as StrategyScorer
from .evaluation import apparent_score as apparent_score
from .evaluation import binomial_interval as binomial_interval
from .evaluation import compare_strategies as compare_strategies
from .evaluation import point632_score as point632_score
from .genes import ModeratedTSelector as ModeratedTSelector
from .genes import Voom as Voom

__version__: str
