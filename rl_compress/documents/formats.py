"""The formats of documents, by name and by a file's suffix. Their readers are imported on use, to start quickly."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rl_compress.documents.layout import Layout

SUBTITLES = ("srt", "vtt")
DOCUMENTS = ("markdown", "html", *SUBTITLES, "prose")
LINE_CHARS = 42  # of a subtitle
_BY_SUFFIX = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".srt": "srt", ".vtt": "vtt"}


def document_format(path: Path) -> str | None:
    return _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def read_layout(source: str, format_name: str | None, line_chars: int = LINE_CHARS) -> "Layout":
    """Without a format, the text is a record."""
    if format_name == "markdown":
        from rl_compress.documents.markdown import read_markdown

        return read_markdown(source)
    from rl_compress.documents import html, plain, subtitles

    if format_name in SUBTITLES:
        return subtitles.read_subtitles(source, line_chars)
    return {"html": html.read_html, "prose": plain.read_prose, None: plain.read_record}[format_name](source)
