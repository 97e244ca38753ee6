"""Sphinx settings. Neither the build nor the site needs a network."""

import re

import skoutlierprob

project = "skoutlierprob"
release = skoutlierprob.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates", "gallery"]
templates_path = ["_templates"]
default_role = "literal"  # Docstrings put code in single backticks.
myst_heading_anchors = 3
smartquotes = False  # Docstrings quote string values.

autodoc_typehints = "none"  # The docstrings give the types.
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

sphinx_gallery_conf = {
    "examples_dirs": "gallery",
    "gallery_dirs": "generated/gallery",
    "within_subsection_order": "FileNameSortKey",
    "capture_repr": (),  # The examples print what they want to show.
    "download_all_examples": False,
    "min_reported_time": float("inf"),
    "write_computation_times": False,
    "show_signature": False,
    "thumbnail_size": (720, 280),  # Most pictures have two panels.
}

html_theme = "pydata_sphinx_theme"
html_title = project
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_show_sourcelink = False
html_sidebars = {page: [] for page in ("getting-started", "speed", "changelog", "contributing")}
html_theme_options = {"navbar_align": "left", "show_toc_level": 2}


def skip_boilerplate(app, what, name, member, skip, options):
    """Leave out the methods that scikit-learn gives to every estimator."""
    common = name in ("get_params", "set_params", "get_metadata_routing", "set_output", "score")
    return True if common or name.endswith("_request") else None


def escape_shapes(app, what, name, member, options, lines):
    """In a shape such as (n_features_in_,), the last underscore would make a link."""
    lines[:] = [
        re.sub(r"(?<=\w)_(?=[,)])", r"\\_", line) if re.match(r"\w.* : .*shape", line) else line
        for line in lines
    ]


def link_to_built_examples(app, page, source):
    """Pages link to the gallery's scripts, so that they read as files. The site has their pages."""
    text = source[0].replace("](gallery/README.rst)", "](generated/gallery/index.rst)")
    source[0] = re.sub(r"\]\(gallery/(\w+)\.py\)", r"](generated/gallery/\1.rst)", text)


def setup(app):
    app.connect("source-read", link_to_built_examples)
    app.connect("autodoc-process-docstring", escape_shapes, priority=100)  # before numpydoc
    app.connect("autodoc-skip-member", skip_boilerplate)
