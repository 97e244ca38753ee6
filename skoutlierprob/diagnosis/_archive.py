"""Writing and reading an npz archive of plain arrays, safely."""

import math
import os
import uuid
import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np

# Of the file, and of its unpacked arrays. A model of 60,000 genes and 100 classes takes a quarter.
LARGEST_MODEL_BYTES = 2**28
_MOST_ARRAYS = 100
_ZIP_START = b"PK\x03\x04"
# What zipfile and NumPy raise on damaged bytes. RuntimeError is for a bit that claims encryption.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError)

Place = str | os.PathLike[str] | BinaryIO


class ModelFileError(ValueError):
    """A model file is damaged, foreign, oversized or from a newer release."""


def write_arrays(place: Place, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the archive. A path has either its old content or all of the new, at any moment."""
    if sum(array.nbytes for array in arrays.values()) > LARGEST_MODEL_BYTES:
        raise ValueError(f"The model {_too_large()}. Train it on fewer genes.")
    packed = BytesIO()
    np.savez_compressed(packed, **arrays)  # type: ignore[arg-type]
    if not isinstance(place, str | os.PathLike):
        place.write(packed.getvalue())
        return

    path = Path(place).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save the model: there is no folder {path.parent}.")
    partial = path.with_name(f".partial-{uuid.uuid4().hex}")
    try:
        with partial.open("xb") as file:
            file.write(packed.getvalue())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_arrays(place: Place) -> dict[str, np.ndarray]:
    """Read every array, without pickle. Errors complete a sentence that starts with the file."""
    if isinstance(place, str | os.PathLike):
        with Path(place).expanduser().open("rb") as file:
            return read_arrays(file)

    if place.seek(0, os.SEEK_END) > LARGEST_MODEL_BYTES:
        raise ModelFileError(_too_large())
    place.seek(0)
    if place.read(len(_ZIP_START)) != _ZIP_START:
        raise foreign("it is no npz archive")
    try:
        with zipfile.ZipFile(place) as archive:
            _check_contents(archive.infolist())
            return {
                member.filename.removesuffix(".npy"): _read_array(archive, member)
                for member in archive.infolist()
            }
    except ModelFileError:
        raise
    except (ValueError, *_DAMAGE) as error:
        raise damaged(f"it cannot be unpacked ({error})") from error


def damaged(cause: str) -> ModelFileError:
    """Make the error for a model file that is broken."""
    return ModelFileError(f"is damaged: {cause}. Get a new copy of it")


def foreign(cause: str) -> ModelFileError:
    """Make the error for a file that never was a model."""
    return ModelFileError(
        f"is not a skoutlierprob model: {cause}. `skoutlierprob train` and DiagnosticModel.save "
        "write such models"
    )


def _too_large() -> str:
    return f"is too large: a model takes at most {LARGEST_MODEL_BYTES // 2**20} MiB, unpacked"


def _check_contents(members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > LARGEST_MODEL_BYTES:
        raise ModelFileError(_too_large())
    if len(members) > _MOST_ARRAYS:
        raise foreign(f"it has {len(members):,} parts")
    if not all(member.filename.endswith(".npy") for member in members):
        raise foreign("it holds other files than arrays")
    # zipfile cannot bound how much the other methods unpack at a time.
    if not {member.compress_type for member in members} <= {
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    }:
        raise foreign("it is compressed in another way than an npz archive")


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as file:
        content = BytesIO(file.read(member.file_size))
    if np.lib.format.read_magic(content) != (1, 0):
        raise foreign(f"{member.filename!r} is an unusual kind of array")
    shape, _, dtype = np.lib.format.read_array_header_1_0(content)
    if dtype.hasobject:
        raise foreign("it holds pickled objects, which are never opened")
    # NumPy would reserve whatever the header claims.
    if math.prod(shape) * dtype.itemsize != member.file_size - content.tell():
        raise damaged(f"{member.filename!r} does not have the size that it states")
    content.seek(0)
    return np.lib.format.read_array(content, allow_pickle=False)
