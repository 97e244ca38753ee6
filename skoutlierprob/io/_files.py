"""The bytes of files and of the members of folders and archives, within a size limit."""

import bz2
import gzip
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import IO, Any

from .._errors import OptionError
from .._phrases import listing
from ._messages import CUT_SHORT

# Each compression's name, the pattern of its first bytes, and its opener.
_COMPRESSIONS: list[tuple[str, bytes, Callable[..., Any]]] = [
    ("gzip", rb"\x1f\x8b", gzip.open),
    ("bzip2", rb"BZh\d1AY", bz2.open),
    ("xz", rb"\xfd7zXZ\x00", lzma.open),
]
# Longer content is measured before it is kept, so that refusing it needs no more memory than this.
_UNMEASURED_BYTES = 2**27
_CHUNK_BYTES = 2**20
_BYTES_A_CELL = 8

# Opens a file in a folder or an archive.
Member = Callable[[], IO[bytes]]


def check_size(size: int, max_bytes: int) -> None:
    """Refuse an input that is past the size limit."""
    if size > max_bytes:
        raise OptionError(
            "The input is larger than the size limit once unpacked. Pass a smaller one, or raise",
            "max_bytes",
        )


def check_cells(n_rows: int, n_columns: int, max_bytes: int) -> None:
    """Refuse a table that would be past the size limit as a dense matrix."""
    check_size(_BYTES_A_CELL * int(n_rows) * int(n_columns), max_bytes)


def unpack(file: IO[bytes], max_bytes: int) -> bytes:
    """Read a file that is within the size limit as stored, and decompress it if need be."""
    with _decompressed(file) as stream:
        if stream is file:
            return file.read()
        # Measuring a long stream first spares the memory for one that is then refused.
        start = stream.read(min(_UNMEASURED_BYTES, max_bytes))
        size = len(start) + _measure(stream, max_bytes - len(start))
        if size == len(start):
            return start
        del start
        stream.seek(0)
        return stream.read(size)


def unpacked_size(file: IO[bytes], max_bytes: int) -> int:
    """Measure a file's content without keeping it, and refuse it once it passes the limit."""
    with _decompressed(file) as stream:
        return _measure(stream, max_bytes)


@contextmanager
def _decompressed(file: IO[bytes]) -> Iterator[IO[bytes]]:
    start = file.read(8)
    file.seek(0)
    for name, pattern, opener in _COMPRESSIONS:
        if re.match(pattern, start):
            try:
                with opener(file) as stream:
                    yield stream
            except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
                message = f"The {name} stream is truncated or damaged. {CUT_SHORT}"
                raise ValueError(message) from error
            return
    yield file


def _measure(stream: IO[bytes], max_bytes: int) -> int:
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        check_size(size, max_bytes)
    return size


def open_text(data: bytes, skip: int = 0) -> TextIOWrapper:
    """Open the text after the first `skip` lines."""
    text = TextIOWrapper(BytesIO(data), encoding="utf-8-sig")
    for _ in range(skip):
        text.readline()
    return text


def folder_members(folder: Path, without: Path | None) -> dict[str, Member]:
    """List the files in a folder and below it, but for one."""
    return {
        file.relative_to(folder).as_posix(): partial(_open_file, file)
        for file in folder.rglob("*")
        if not file.is_dir() and not (without and file.samefile(without))
    }


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def is_tar(data: bytes) -> bool:
    """Tell whether the data is a tar archive."""
    return data[257:263] in (b"ustar\0", b"ustar ")


def tar_members(data: bytes) -> dict[str, Member]:
    """List the files in a tar archive."""
    damaged = ValueError(f"The tar archive is truncated or damaged. {CUT_SHORT}")
    try:
        archive = tarfile.TarFile(fileobj=BytesIO(data))
        entries = archive.getmembers()
    except tarfile.TarError as error:
        raise damaged from error
    # tarfile takes a missing or damaged header for the end of the archive, which is all zeros.
    ending = data[entries[-1].offset_data + entries[-1].size :]
    if len(ending) < tarfile.BLOCKSIZE or ending.strip(b"\0"):
        raise damaged

    files = [entry for entry in entries if not entry.isdir()]
    members: dict[str, Member] = {
        entry.name: partial(_open_entry, archive, entry) for entry in files
    }
    if len(members) < len(files):
        repeated = (entry.name for entry in files if archive.getmember(entry.name) is not entry)
        raise ValueError(f"The archive holds {listing(repeated)} twice. Pack each file once.")
    return members


def _open_entry(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    stream = archive.extractfile(entry) if entry.isfile() else None
    if stream is None:
        raise ValueError("This is a link. Pack the files themselves (tar --dereference).")
    return stream
