import numba

from skoutlierprob._kernels.compiled import compiled


def test_code_that_cannot_be_cached_still_compiles():
    # A function without a source file has nowhere to cache, as in a read-only installation.
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    double = compiled(namespace["double"])
    assert double(21) == 42
    assert double.signatures == [(numba.int64,)]
