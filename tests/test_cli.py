"""The command itself. Each subcommand is tested with the package behind it."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from secondlook._support.cache import cached
from secondlook.cli import cli, main


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_help_and_import_load_no_large_library():
    code = "import sys; from secondlook.cli import main; main(['--help']); print(*sys.modules)"
    loaded = set(python(code).stdout.split())
    assert "click" in loaded
    assert not loaded & {"numpy", "pandas", "pydantic", "torch"}


def test_the_version_and_every_commands_help(capsys):
    main(["--version"])
    assert capsys.readouterr().out == f"secondlook {version('secondlook')}\n"
    for name in cli.commands:
        main([name, "-h"])
        assert f"Usage: secondlook {name}" in capsys.readouterr().out


def test_a_misspelt_option_is_a_usage_error(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", "batik", "--profil", "smoke"])
    assert "--profile" in capsys.readouterr().err


def test_a_name_with_an_accent_prints_on_an_ascii_terminal(save_pictures, tmp_path):
    folder = save_pictures(tmp_path / "set", ["café", "tea"], 3)
    code, out = "from secondlook.cli import main; main()", tmp_path / "out"
    done = python(code, "audit", folder, "--out", out, PYTHONIOENCODING="ascii")
    assert done.returncode == 0
    assert r"caf\xe9, tea" in done.stdout


def test_the_cache_is_shown_and_cleared(cache, capsys):
    cached(lambda size: bytes(size))(2_000_000)
    main(["cache"])
    assert ["steps", "2.0", "MB"] in map(str.split, capsys.readouterr().out.splitlines())
    main(["cache", "--clear"])
    assert "Freed 2.0 MB" in capsys.readouterr().out
    assert not list(cache.rglob("*.joblib"))
