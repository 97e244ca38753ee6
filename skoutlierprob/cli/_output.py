"""The result folder, which gets all of a run's files or none."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile


class ResultFolder:
    """Checks at once that results can be written, and writes nothing until they are complete.

    Parameters
    ----------
    path : Path
        The folder, which need not exist.
    overwrite : bool
        Whether earlier results of this command may be replaced.
    names : iterable of str
        Every file that this command can write. No other file is ever touched.
    inputs : iterable of str or None, default=()
        The files that the command reads, which are never replaced.
    """

    def __init__(
        self, path: Path, overwrite: bool, names: Iterable[str], inputs: Iterable[str | None] = ()
    ) -> None:
        self.path = path.expanduser()
        self.overwrite = overwrite
        self.names = tuple(names)
        sources = {Path(name).expanduser().resolve() for name in inputs if name}
        obstacles = [file for file in self._earlier() if file.resolve() in sources or file.is_dir()]
        if obstacles:
            raise ValueError(f"{obstacles[0]} is in the way of the results. Choose another --out.")
        folders = (self.path, *self.path.absolute().parents)
        nearest = next(folder for folder in folders if folder.exists())
        try:
            TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise OSError(f"Cannot write to {self.path}: {error.strerror}.") from error

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Write the files by name, and drop this command's earlier ones that they outdate."""
        earlier = self._earlier()  # Another run may have finished in the meantime.
        self.path.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=self.path) as staging:
            for name, content in files.items():
                encoded = content.encode() if isinstance(content, str) else content
                Path(staging, name).write_bytes(encoded)
            for name in files:
                Path(staging, name).replace(self.path / name)
        for file in earlier:
            if file.name not in files:
                file.unlink()

    def _earlier(self) -> list[Path]:
        earlier = [self.path / name for name in self.names if (self.path / name).exists()]
        if earlier and not self.overwrite:
            raise FileExistsError(
                f"{self.path} already holds results ({earlier[0].name}). Choose another --out, "
                "or add --overwrite."
            )
        return earlier
