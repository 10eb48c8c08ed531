"""Put a built book on the branch that GitHub Pages serves."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from secondlook.errors import InputError, listing

# The marker says that a folder is our book, and where each chapter's images came from.
MARKER, BRANCH = ".secondlook", "gh-pages"


def publish(out: Path, remote: str, allow_stand_ins: bool = False) -> bool:
    """Adds one commit to the branch, unless it has this book already. The checkout is untouched."""
    site = (out / "html").resolve()
    _check_data(site, allow_stand_ins)
    repository = _git("rev-parse", "--absolute-git-dir")
    parent = None
    if _git("ls-remote", "--", remote, f"refs/heads/{BRANCH}"):
        _git("fetch", "--no-tags", "--", remote, f"refs/heads/{BRANCH}")
        parent = _git("rev-parse", "FETCH_HEAD")
    before = _git("ls-tree", "--full-tree", "--name-only", parent).splitlines() if parent else []
    if MARKER not in before and (others := set(before) - {"CNAME", ".nojekyll"}):
        raise InputError(
            f"The branch {BRANCH} holds something other than our book, so it is left alone: "
            f"{listing(sorted(others))}."
        )
    (site / ".nojekyll").touch()  # or Pages drops every folder that starts with an underscore
    with TemporaryDirectory() as scratch:
        apart = {"GIT_DIR": repository, "GIT_INDEX_FILE": str(Path(scratch, "index"))}
        _git("-C", str(site), "--work-tree=.", "add", "--all", "--force", **apart)
        if "CNAME" in before:  # a custom domain
            domain = _git("rev-parse", f"{parent}:CNAME")
            _git("update-index", "--add", "--cacheinfo", f"100644,{domain},CNAME", **apart)
        tree = _git("write-tree", **apart)
    if parent and tree == _git("rev-parse", f"{parent}^{{tree}}"):
        return False
    commit = _git(
        "commit-tree", tree, *(["-p", parent] if parent else []), "-m", "Publish the book"
    )
    _git("push", "--", remote, f"{commit}:refs/heads/{BRANCH}")
    return True


def _check_data(site: Path, allow_stand_ins: bool) -> None:
    try:
        origins = json.loads((site / MARKER).read_bytes())
    except FileNotFoundError, ValueError:
        raise InputError(f"{site} is not ready to publish. Run `secondlook book` first.") from None
    if own := [study for study, origin in origins.items() if origin == "own"]:
        raise InputError(
            f"These chapters show images that are not the papers', and may be private: "
            f"{listing(own)}. Build the book on the papers' data."
        )
    stand_ins = [study for study, origin in origins.items() if origin != "official"]
    if stand_ins and not allow_stand_ins:
        raise InputError(
            f"These chapters ran on stand-ins for images or weights: {listing(stand_ins)}. Get "
            "those with `secondlook data` and build again, or publish them under their banners "
            "with --allow-stand-ins."
        )


def _git(*arguments: str, **environment: str) -> str:
    done = subprocess.run(
        ["git", *arguments], env=os.environ | environment, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise InputError(f"Nothing was published. git says: {done.stderr.strip()}")
    return done.stdout.strip()
