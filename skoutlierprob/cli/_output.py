"""The result folder, which gets all of a run's files or none."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

# Every name that any command writes. No other file is ever touched.
RESULT_FILES = (
    "report.html",
    "outliers.csv",
    "outlier_genes.csv",
    "performance_summary.csv",
    "performance_differences.csv",
    "performance_by_split.csv",
    "gain_sources.csv",
    "confusion_counts.csv",
    "misclassification.csv",
    "threshold_path.csv",
    "gene_selection_frequency.csv",
    "gene_overlap.csv",
    "gene_rank_shifts.csv",
    "failed_fits.csv",
)


class ResultFolder:
    """Checks at once that results can be written, and writes nothing until they are complete."""

    def __init__(self, path: Path, overwrite: bool, inputs: Iterable[str] = ()) -> None:
        self.path, self.overwrite = path.expanduser(), overwrite
        sources = {Path(name).expanduser().resolve() for name in inputs}
        for file in self._earlier():
            if file.resolve() in sources or file.is_dir():
                raise ValueError(f"{file} is in the way of the results. Choose another --out.")
        nearest = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
        try:
            TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise OSError(f"Cannot write to {self.path}: {error.strerror}.") from error

    def write(self, files: Mapping[str, str]) -> None:
        earlier = self._earlier()  # Another run may have finished in the meantime.
        self.path.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=self.path) as staging:
            for name, text in files.items():
                Path(staging, name).write_text(text, encoding="utf-8", newline="")
            for file in earlier:
                file.unlink()
            for name in files:
                Path(staging, name).replace(self.path / name)

    def _earlier(self) -> list[Path]:
        earlier = [file for name in RESULT_FILES if (file := self.path / name).exists()]
        if earlier and not self.overwrite:
            raise FileExistsError(
                f"{self.path} already holds results ({earlier[0].name}). Choose another --out, "
                "or add --overwrite."
            )
        return earlier
