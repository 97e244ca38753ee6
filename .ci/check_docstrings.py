"""Validate the docstring of every public class, function and method with numpydoc."""

import inspect
import sys
from importlib import import_module

from numpydoc.validate import validate

import skoutlierprob

# Extended summaries, examples and "See Also" are optional. The summary starts on the first line,
# and a single result may have a name.
IGNORED = {"ES01", "EX01", "SA01", "GL01", "RT02"}


def public_objects():
    """The dotted name of each, with the methods that the package itself defines."""
    modules = [
        name for name in dir(skoutlierprob) if inspect.ismodule(getattr(skoutlierprob, name))
    ]
    for module in [import_module(f"skoutlierprob.{name}") for name in [*modules, "cli"]]:
        for name in module.__all__:
            member = getattr(module, name)
            if callable(member):
                yield f"{module.__name__}.{name}"
            if inspect.isclass(member):
                yield from (f"{module.__name__}.{name}.{own}" for own in own_methods(member))


def own_methods(kind):
    for name, method in inspect.getmembers(kind, inspect.isroutine):
        module = getattr(method, "__module__", None) or ""
        # An override without a docstring shows that of its base class, which is checked there.
        inherits = method.__doc__ is None and inspect.getdoc(getattr(kind, name)) is not None
        if module.startswith("skoutlierprob") and not name.startswith("_") and not inherits:
            yield name


def main():
    names = list(public_objects())
    faults = [
        f"{name}: {code} {message}"
        for name in names
        for code, message in validate(name)["errors"]
        if code not in IGNORED
    ]
    print(*faults, f"Docstrings: {len(faults)} faults in {len(names)} objects.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
