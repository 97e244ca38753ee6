from ._outliers import outlier_table as outlier_table
from ._prediction_report import PredictionReport as PredictionReport
from ._report import Report as Report
from ._report import write_report as write_report
from ._sample_report import SampleReport as SampleReport
from ._tables import TABLE_NAMES as TABLE_NAMES
from ._training_report import TrainingReport as TrainingReport
