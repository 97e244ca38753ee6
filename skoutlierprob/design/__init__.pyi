from ._names import batch_column as batch_column
from ._names import donor_column as donor_column
