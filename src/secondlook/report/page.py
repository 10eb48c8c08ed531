"""What a notebook shows: prose with measured numbers, tables, figures and banners."""

import inspect
import re
import string
from base64 import b64encode
from collections.abc import Callable, Mapping
from html import escape
from io import BytesIO

import pandas as pd
import PIL.Image
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from secondlook._support.progress import tell
from secondlook._support.spreadsheets import to_csv

SVG = "image/svg+xml"


def say(markdown: str) -> None:
    """Show Markdown, without the indentation that it has in the code."""
    display(Markdown(inspect.cleandoc(markdown)))


def plain(text: str) -> str:
    """Text from a user's files, made safe to put in Markdown."""
    return re.sub(f"([{re.escape(string.punctuation)}])", r"\\\1", text)


def show_source(*functions: Callable[..., object]) -> None:
    """The library's own code, so that the page cannot drift from it."""
    source = "\n\n".join(inspect.getsource(function) for function in functions)
    display(Markdown(f"```python\n{source}```"))


def announce(text: str) -> None:
    """On the page and, at once, in the terminal."""
    say(text)
    tell(text)


def banner(title: str, text: str) -> None:
    """A warning, on the page and in the terminal."""
    # The style is for JupyterLab, which does not know the book's classes.
    style = "border-left: 4px solid #D55E00; padding: 0 0.75em 0.5em"
    body = f'<p class="admonition-title"><b>{escape(title)}</b></p><p>{escape(text)}</p>'
    display(HTML(f'<div class="admonition warning" style="{style}">{body}</div>'))
    tell(f"{title}. {text}")


def show_table(table: pd.DataFrame, caption: str, small_print: str = "") -> None:
    """The index is shown as the first column. Under the table is a link to it as CSV."""
    first = [str(name or "").replace("_", " ") for name in table.index.names]
    cells = table.map(_cell).rename_axis(index=[None] * table.index.nlevels)
    cells.columns.names = [None] * cells.columns.nlevels
    # An interval or a mean with its deviation is never broken across lines.
    unbroken = re.sub(r"(?<=\d) (to|±) ", r"&nbsp;\1&nbsp;", _with_headings(cells, first))
    name = re.sub(r"\W+", "-", caption.partition(". ")[0][:50].lower()).strip("-")
    link = f'<a class="as-csv" download="{name}.csv" href="{_as_download(cells, first)}">CSV</a>'
    display(
        HTML(f'<div class="result-table">{unbroken}</div>{_caption(caption, small_print, link)}')
    )


def show_figure(figure: Figure, caption: str, small_print: str = "") -> bytes:
    """Returns the figure as a PNG. The page gets a chart as SVG, and a picture as JPEG."""
    figure.savefig(png := BytesIO(), format="png", pil_kwargs={"compress_level": 3})
    figure.set_layout_engine("none")  # it is laid out now, and need not be again
    kind, content = _for_the_page(figure, png)
    shown = content.decode() if kind == SVG else b64encode(content).decode()
    display({kind: shown}, metadata={kind: {"alt": caption}}, raw=True)
    display(HTML(_caption(caption, small_print)))
    return png.getvalue()


def show_frames(
    frames: Mapping[str, Figure],
    first: str,
    caption: str,
    small_print: str = "",
    slides: bool = False,
) -> None:
    """One figure at a time, which the reader picks with buttons or, if it `slides`, with a slider.

    The book's script adds those. Without it, and on paper, this is just the frame `first`.
    """
    images = "".join(
        as_image(figure, f"{caption} {label}.", f'data-label="{escape(label)}"', label != first)
        for label, figure in frames.items()
    )
    control = "slider" if slides else "buttons"
    display(HTML(f'<div class="frames" data-control="{control}">{images}</div>'))
    display(HTML(_caption(caption, small_print)))


def as_image(figure: Figure, alt: str, attributes: str = "", is_hidden: bool = False) -> str:
    """An HTML element that holds the figure itself."""
    source = data_address(*_for_the_page(figure))
    return f'<img src="{source}" alt="{escape(alt)}" {attributes}{" hidden" if is_hidden else ""}>'


def data_address(kind: str, content: bytes) -> str:
    """A link to it works with no server, even from a page that was opened as a file."""
    return f"data:{kind};base64,{b64encode(content).decode()}"


def not_run(label: str) -> None:
    """In the place of a numbered table or figure, such as "Figure 9"."""
    absent(label, "Not run: no weights")


def absent(caption: str, reason: str) -> None:
    """In the place of the table or figure that has this caption."""
    label = caption.partition(". ")[0].removesuffix(".")
    display(HTML(_caption(f"{label}. {reason}.", "")))


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


def _caption(caption: str, small_print: str, link: str = "") -> str:
    """The first sentence, such as "Table 2.", is set in bold."""
    label, _, rest = escape(caption).partition(". ")
    lead = f"<b>{label.removesuffix('.')}.</b> {rest}"
    return f'<p class="result-caption">{lead} <small>{escape(small_print)} {link}</small></p>'


def _with_headings(cells: pd.DataFrame, first: list[str]) -> str:
    """pandas would give the index's names a row of their own."""
    above, _, rest = cells.to_html(border=0).partition("</thead>")
    above, start, row = above.rpartition("<tr")
    for name in first:
        row = row.replace("<th></th>", f'<th scope="col">{escape(name)}</th>', 1)
    return f"{above}{start}{row}</thead>{rest}"


def _as_download(cells: pd.DataFrame, first: list[str]) -> str:
    """With the plain minus and the byte order mark that spreadsheets expect."""
    headings = [", ".join(map(str, own)) for own in zip(*_levels(cells.columns), strict=True)]
    rows = [*zip(*_levels(cells.index), *cells.to_numpy().T, strict=True)]
    table = pd.DataFrame(rows, columns=[*first, *headings])
    text = to_csv(table).decode().replace("\u2060", "")
    return data_address("text/csv", re.sub(r"−(?=[\d.]+[,\n])", "-", text).encode("utf-8-sig"))


def _levels(index: pd.Index) -> list[pd.Index]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _for_the_page(figure: Figure, png: BytesIO | None = None) -> tuple[str, bytes]:
    """The kind of file, and its content. A figure that was drawn as `png` is not drawn again."""
    file = BytesIO()
    if not any(axis.images for axis in figure.axes):
        figure.savefig(file, format="svg", metadata={"Date": None})
        return SVG, file.getvalue()
    if png is None:
        figure.savefig(png := BytesIO(), format="png", pil_kwargs={"compress_level": 1})
    PIL.Image.open(png).convert("RGB").save(file, "jpeg", quality=88, subsampling=0)
    return "image/jpeg", file.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "–" if pd.isna(value) else f"{value:z.1f}".replace("-", "−")
    return str(value)
