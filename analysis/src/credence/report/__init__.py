"""One self-contained HTML page about a result."""

from pathlib import Path

from ..errors import InputError
from ..hdf5 import FilePath, format_of
from ..inference import Inference
from ..result import Result
from .inference import inference_page
from .study import study_page

__all__ = ["html", "write"]


def html(source: Result | Inference | FilePath) -> str:
    """The page for a result of `credence run` or `credence infer`, opened or not."""
    if isinstance(source, Result):
        return study_page(source)
    if isinstance(source, Inference):
        return inference_page(source)
    with Result(source) if format_of(source) == Result.format else Inference(source) as opened:
        return html(opened)


def write(source: Result | Inference | FilePath, output: FilePath) -> None:
    """Saves the page. The name must end in .html, so that a slip cannot replace a result."""
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, which {output} does not")
    Path(output).write_text(html(source), encoding="utf-8")
