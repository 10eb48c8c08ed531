"""The repository's address, which Colab and Binder need. There is none until someone sets it."""

import re
from pathlib import Path
from typing import Any

import yaml
from nbformat import NotebookNode

from secondlook._support.files import PROJECT
from secondlook.errors import InputError

GITHUB, COLAB = "https://github.com/", "https://colab.research.google.com"
# Binder kills a kernel that takes more memory than this.
BINDER, BINDER_GIGABYTES = "https://mybinder.org", 2


def book_config(repository: str | None = None) -> dict[str, Any]:
    """`_config.yml`, with launch buttons if it, or `repository`, gives an address."""
    config = yaml.safe_load((PROJECT / "_config.yml").read_bytes())
    given = repository or config["repository"]["url"] or ""
    config["repository"]["url"] = address = given.rstrip("/").removesuffix(".git")
    if address:
        if not re.fullmatch(rf"{re.escape(GITHUB)}[\w.-]+/[\w.-]+", address):
            raise InputError(f"The repository must be {GITHUB}OWNER/NAME, not '{given}'.")
        config["sphinx"]["config"]["html_theme_options"] |= {
            "repository_url": address,
            "repository_branch": config["repository"]["branch"],
            "path_to_docs": "notebooks",
            "use_repository_button": True,
            "launch_buttons": {
                "binderhub_url": BINDER,
                "colab_url": COLAB,
                "notebook_interface": "jupyterlab",
            },
        }
    return config


def keep_buttons_that_fit(page: Path, gigabytes: float) -> None:
    """Take Binder's button off a built HTML page, if its notebook needs too many `gigabytes`."""
    # The theme has one set of buttons for the whole book, so this is done afterwards.
    if gigabytes > BINDER_GIGABYTES:
        button = re.compile(rf'<li><a href="{re.escape(BINDER)}/.*?</li>', re.DOTALL)
        page.write_text(button.sub("", page.read_text("utf-8")), "utf-8")


def with_address(notebook: NotebookNode, address: str) -> NotebookNode:
    """Its first cell then installs the package without asking where from."""
    first = notebook.cells[0]
    first.source = first.source.replace('REPOSITORY = ""', f'REPOSITORY = "{address}"')
    return notebook


def colab_link(address: str, branch: str, path: str) -> str:
    return f"{COLAB}/github/{address.removeprefix(GITHUB)}/blob/{branch}/{path}"
