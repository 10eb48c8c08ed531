"""What a notebook shows: prose with measured numbers, tables, figures and banners."""

import inspect
import re
import string
from collections.abc import Callable
from html import escape
from io import BytesIO

import pandas as pd
import PIL.Image
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure

from secondlook._support.progress import tell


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
    """The index is shown as the first column, with no heading."""
    cells = table.map(_cell).rename_axis(index=[None] * table.index.nlevels)
    cells.columns.names = [None] * cells.columns.nlevels
    # An interval or a mean with its deviation is never broken across lines.
    unbroken = re.sub(r"(?<=\d) (to|±) ", r"&nbsp;\1&nbsp;", cells.to_html(border=0))
    html = f'<div class="result-table">{unbroken}</div>'
    display(HTML(html + _caption(caption, small_print)))


def show_figure(figure: Figure, caption: str, small_print: str = "") -> bytes:
    """Returns the figure as a PNG. The page gets a JPEG where that is much smaller."""
    png, jpeg = BytesIO(), BytesIO()
    figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
    PIL.Image.open(png).convert("RGB").save(jpeg, "jpeg", quality=88, subsampling=0)
    picture = jpeg if 2 * len(jpeg.getvalue()) < len(png.getvalue()) else png
    display(Image(picture.getvalue(), metadata={"alt": caption}))
    display(HTML(_caption(caption, small_print)))
    return png.getvalue()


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


def _caption(caption: str, small_print: str) -> str:
    """The first sentence, such as "Table 2.", is set in bold."""
    label, _, rest = escape(caption).partition(". ")
    lead = f"<b>{label.removesuffix('.')}.</b> {rest}"
    return f'<p class="result-caption">{lead} <small>{escape(small_print)}</small></p>'


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "–" if pd.isna(value) else f"{value:z.1f}".replace("-", "−")
    return str(value)
