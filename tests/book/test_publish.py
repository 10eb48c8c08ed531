"""Publishing to a local bare repository, and the launch buttons."""

import json
import subprocess

import nbformat
import pytest

from secondlook._support.files import NOTEBOOKS
from secondlook.cli import main
from secondlook.labs.launching import book_config


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True).strip()


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """The working directory is its clone, with work in progress and a built book."""
    git(tmp_path, "init", "--quiet", "--bare", "remote")
    git(tmp_path, "init", "--quiet", "--initial-branch", "main", "clone")
    monkeypatch.chdir(clone := tmp_path / "clone")
    for name, value in {"user.name": "test", "user.email": "test@example.org"}.items():
        git(clone, "config", name, value)
    git(clone, "remote", "add", "origin", tmp_path / "remote")
    (clone / ".gitignore").write_text("_build/\n*.css\n")
    (clone / "CNAME").write_text("book.example.org")
    git(clone, "add", "CNAME")
    git(clone, "commit", "--quiet", "-m", "start")
    git(clone, "add", ".gitignore")
    (clone / "_build/html/_static").mkdir(parents=True)
    for name in ("index.html", "old.html", "_static/book.css"):
        (clone / "_build/html" / name).write_text(name)
    (clone / "_build/html/.secondlook").write_text(json.dumps({"batik": "official"}))
    return tmp_path / "remote"


def published(remote):
    return set(git(remote, "ls-tree", "-r", "--name-only", "gh-pages").split())


def test_each_new_book_is_one_commit_and_the_checkout_is_untouched(remote):
    clone = remote.with_name("clone")
    before = git(clone, "status", "--short", "--branch")
    main(["publish"])
    main(["publish"])
    (clone / "_build/html/old.html").unlink()
    main(["publish"])
    assert published(remote) == {".nojekyll", ".secondlook", "_static/book.css", "index.html"}
    assert git(remote, "rev-list", "--count", "gh-pages") == "2"
    assert git(clone, "status", "--short", "--branch") == before


def test_a_custom_domain_is_kept(remote):
    git(".", "push", "--quiet", "origin", "main:gh-pages")
    main(["publish"])
    assert {"CNAME", "index.html"} <= published(remote)


def test_another_site_is_left_alone(remote):
    git(".", "commit", "--quiet", "-m", "another site")
    git(".", "push", "--quiet", "origin", "main:gh-pages")
    with pytest.raises(SystemExit, match="left alone"):
        main(["publish"])
    assert published(remote) == {".gitignore", "CNAME"}


def test_stand_ins_are_not_published_as_real(remote, built):
    with pytest.raises(SystemExit, match=r"stand-ins.*batik, retina, brain, stego"):
        main(["publish", "--out", str(built)])
    assert not git(remote, "branch")
    main(["publish", "--out", str(built), "--allow-stand-ins"])
    assert "generated stand-ins" in git(remote, "show", "gh-pages:brain.html")


def test_a_users_images_are_never_published(remote):
    (remote.with_name("clone") / "_build/html/.secondlook").write_text('{"brain": "own"}')
    with pytest.raises(SystemExit, match="may be private: brain"):
        main(["publish", "--allow-stand-ins"])


def test_there_are_no_buttons_until_there_is_an_address():
    assert "launch_buttons" not in str(book_config())
    with pytest.raises(SystemExit, match="OWNER/NAME"):
        main(["labs", "--repository", 'https://github.com/a/b"; import os'])


def test_every_notebook_starts_with_the_same_set_up():
    paths = [p for p in NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts]
    (first,) = {nbformat.read(path, as_version=4).cells[0].source for path in paths}
    assert 'REPOSITORY = ""' in first


def test_binder_opens_only_the_chapters_that_fit_and_colab_all(built):
    fits = {"batik": True, "retina": False, "brain": False, "stego": True}
    for name in fits:
        page = (built / "html" / f"{name}.html").read_text("utf-8")
        assert ("https://mybinder.org/v2" in page) == fits[name]
        assert "https://colab.research.google.com/github" in page
