import os
import subprocess
import sys
from pathlib import Path

import numba

import skoutlierprob
from skoutlierprob._kernels.compiled import compiled


def test_code_that_cannot_be_cached_still_compiles():
    # A function without a source file has nowhere to cache, as in a read-only installation.
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    double = compiled(namespace["double"])
    assert double(21) == 42
    assert double.signatures == [(numba.int64,)]


def test_an_edit_of_an_indirectly_imported_file_leaves_no_stale_code(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    header = "from skoutlierprob._kernels.compiled import compiled\n"
    (package / "middle.py").write_text(
        f"{header}from .width import WIDTH\n@compiled\ndef width(): return WIDTH"
    )
    (package / "top.py").write_text(
        f"{header}from .middle import width\n@compiled\ndef twice(): return 2 * width()"
    )
    code = "from toy.top import twice; print(twice(), len(twice.stats.cache_hits))"
    root = Path(skoutlierprob.__file__).parents[1]

    def result_and_cache_hits(width):
        (package / "width.py").write_text(f"WIDTH = {width}")
        command = [sys.executable, "-B", "-c", code]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(root)])}
        return subprocess.check_output(command, env=environment, text=True).split()

    assert result_and_cache_hits(8) == ["16", "0"]
    assert result_and_cache_hits(8) == ["16", "1"]
    assert result_and_cache_hits(4) == ["8", "0"]
