"""One self-contained HTML page about a result."""

from pathlib import Path

from ..errors import InputError
from ..fitting import Fit
from ..hdf5 import FilePath, format_of
from ..inference import Inference
from ..result import Result
from ..sobol import Sensitivity
from .designs import sensitivity_page
from .fits import fit_page
from .inference import inference_page
from .study import study_page

__all__ = ["html", "write"]

Source = Result | Inference | Fit | Sensitivity | FilePath


def html(source: Source) -> str:
    """The page for a study, an inference or a fit, opened or not, or for Sobol indices."""
    if isinstance(source, Result):
        return study_page(source)
    if isinstance(source, Inference):
        return inference_page(source)
    if isinstance(source, Fit):
        return fit_page(source)
    if isinstance(source, Sensitivity):
        return sensitivity_page(source)
    kinds = {kind.format: kind for kind in (Result, Inference, Fit)}
    with kinds[format_of(source)](source) as opened:
        return html(opened)


def write(source: Source, output: FilePath) -> None:
    """Saves the page. The name must end in .html, so that a slip cannot replace a result."""
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, which {output} does not")
    Path(output).write_text(html(source), encoding="utf-8")
