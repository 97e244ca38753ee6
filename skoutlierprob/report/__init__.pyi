from ._outliers import outlier_table as outlier_table
from ._report import Report as Report
from ._report import write_report as write_report
from ._sample_report import SampleReport as SampleReport
from ._tables import MODEL_TABLES as MODEL_TABLES
from ._tables import SAMPLE_TABLES as SAMPLE_TABLES
