from ._log_expression import LogExpression as LogExpression
from ._measured import MixedScaleWarning as MixedScaleWarning
from ._moderated_t import ModeratedTSelector as ModeratedTSelector
from ._voom import Voom as Voom
