"""Filling a template, and showing the page in a notebook."""

from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .._kernels.statistics.metrics import METRICS
from .._phrases import counted
from ..plotting import METRIC_NAMES, STRATEGY_NAMES
from ._wording import number, percent, points, series


def render_page(template: str, **context: Any) -> str:
    """Fill a template that extends page.html. Every value is escaped, and `title` is required."""
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    for wording in (counted, number, percent, points, series):
        environment.filters[wording.__name__] = wording
    environment.globals.update(
        metrics=METRICS, metric_names=METRIC_NAMES, strategy_names=STRATEGY_NAMES
    )
    return environment.get_template(template).render(context)


def notebook_frame(page: str) -> str:
    """Put a page in a frame, which keeps its style and the notebook's apart."""
    return (
        '<iframe title="Report" sandbox style="width:100%;height:50em;border:0" '
        f'srcdoc="{escape(page)}"></iframe>'
    )
