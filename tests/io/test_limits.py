"""The size limit, and too little memory."""

import bz2
import gzip
import lzma
import tracemalloc

import pytest

from skoutlierprob._errors import OptionError
from skoutlierprob.io import _files, read_study

TABLE = b"gene,S1,S2\nA,1,2\n"
COMPRESSIONS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
}


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_refusal_does_not_need_the_limit_in_memory(write, monkeypatch, compression):
    monkeypatch.setattr(_files, "_UNMEASURED_BYTES", 2**20)
    path = write(COMPRESSIONS[compression](b"\n" * 2**20) * 17)
    tracemalloc.start()
    try:
        with pytest.raises(OptionError, match="size limit") as error:
            read_study(path, max_bytes=2**24)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert error.value.option == "max_bytes"
    assert peak < 2**23


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_content_that_was_measured_first_is_read_whole(write, monkeypatch, compression):
    monkeypatch.setattr(_files, "_UNMEASURED_BYTES", 5)
    data = COMPRESSIONS[compression](TABLE)
    assert read_study(write(data)).X["A"].tolist() == [1, 2]
    with pytest.raises(ValueError, match=f"{compression} stream is truncated"):
        read_study(write(data[:-3]))


def test_too_little_memory_is_named(write, monkeypatch):
    def run_out(*_):
        raise MemoryError

    monkeypatch.setattr(gzip.GzipFile, "read", run_out)
    with pytest.raises(MemoryError, match=r"matrix\.gz: There is not enough memory"):
        read_study(write(TABLE, "matrix.gz"))
