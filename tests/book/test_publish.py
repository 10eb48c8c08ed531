"""Publishing to a local bare repository, the launch buttons, and the ways to install."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement

from secondlook._support.files import NOTEBOOKS, PROJECT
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


def test_every_dependency_has_a_lower_bound_that_its_pin_meets():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (PROJECT / "constraints.txt").read_text("utf-8").lower().replace("_", "-").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for group in [project["dependencies"], *project["optional-dependencies"].values()]:
        for requirement in map(Requirement, group):
            assert ">=" in str(requirement.specifier), requirement
            assert pins[requirement.name] in requirement.specifier, requirement


@pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make and a shell")
@pytest.mark.parametrize(
    ("python", "macos", "machine", "advice"),
    [
        ((3, 10, 9), "", "x86_64", "make PYTHON="),
        ((3, 15, 0), "", "x86_64", "make PYTHON="),
        ((3, 12, 1), "15.1", "x86_64", "Intel Macs. Use conda"),
        ((3, 12, 1), "13.7", "arm64", "needs macOS 14"),
        ((3, 14, 2), "14.0", "arm64", "installing"),
        ((3, 11, 0), "", "x86_64", "installing"),
    ],
)
def test_make_says_what_to_do_where_pytorch_has_no_wheel(tmp_path, python, macos, machine, advice):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(PROJECT / name, tmp_path)
    (tmp_path / "sitecustomize.py").write_text(
        "import platform, sys\n"
        f"sys.version_info = {python}\n"
        f"platform.mac_ver = lambda: [{macos!r}]\n"
        f"platform.machine = lambda: {machine!r}\n"
    )
    # This takes the place of `python -m venv`, so that nothing is installed.
    (tmp_path / "venv.py").write_text("raise SystemExit('installing')")
    command = ["make", f"PYTHON={sys.executable}", ".venv/.ready"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    made = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert advice in made.stderr


def test_the_workflow_tests_before_it_publishes_and_always_keeps_its_downloads():
    jobs = yaml.safe_load((PROJECT / ".github/workflows/book.yml").read_bytes())["jobs"]
    assert jobs["publish"]["needs"] == "test"
    (save,) = [step for step in jobs["publish"]["steps"] if "cache/save" in step.get("uses", "")]
    assert save["if"] == "always()"
