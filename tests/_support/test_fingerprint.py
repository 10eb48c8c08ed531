import os
import subprocess
import sys
from pathlib import Path

import pytest

from secondlook._support.fingerprint import fingerprint

# Annotations, `super()` and small numbers are all compiled differently from one Python to the next.
NOTEBOOK = '''
from dataclasses import dataclass
from typing import NamedTuple
LIMIT: int = 3
class Point(NamedTuple):
    x: int = 10
class Base:
    size: int = 4
    def scale(self, x: float) -> float:
        self.last = x
        return x * self.size
@dataclass(frozen=True)
class Options:
    rate: float = 0.5
class Model(Base):
    def scale(self, x: float, options: Options = Options()) -> float:
        return super().scale(x) * options.rate + 1
def step(values: list[float]) -> float:
    """Adds up."""
    def inner(x: float) -> float:
        return min(x, LIMIT) + Point().x
    return sum([Model().scale(inner(x)) for x in values[2:5]])
'''


def key(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return fingerprint(namespace["step"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int = 3", "int = 2"),
        ("int = 4", "int = 5"),
        ("int = 10", "int = 11"),
        ("0.5", "0.25"),
        ("+ 1", "+ 2"),
        ("x * self", "x / self"),
        ("min(", "max("),
        ("2:5", "2:6"),
    ],
)
def test_an_edit_changes_the_key(old, new):
    assert key(NOTEBOOK.replace(old, new)) != key(NOTEBOOK)


def test_comments_docstrings_and_line_numbers_do_not():
    assert key("# A note\n\n" + NOTEBOOK.replace("Adds up.", "The total.")) == key(NOTEBOOK)


def keys_in_new_process(folder, *sources):
    """The key of each source's `step`, with `folder` first on Python's path."""
    script = (
        "import sys\n"
        "from secondlook._support.fingerprint import fingerprint\n"
        "for source in sys.argv[1:]:\n"
        "    exec(source)\n"
        "    print(fingerprint(step))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    command = [sys.executable, "-B", "-c", script, *sources]
    return subprocess.check_output(command, env=environment, text=True).split()


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_the_standard_library_behind_a_link_is_not_our_code(tmp_path):
    (tmp_path / "opt").symlink_to(Path(os.__file__).parent)
    source = "from logging import getLogger\ndef step(): return getLogger()"
    assert keys_in_new_process(tmp_path / "opt", source) == keys_in_new_process(tmp_path, source)


@pytest.mark.parametrize(
    ("place", "distribution"),
    [(".local/site-packages", "gadget"), ("dist-packages", "py_gadget"), ("target", "gadget")],
)
def test_an_installed_package_counts_by_its_version(tmp_path, place, distribution):
    folder = tmp_path / place
    record = folder / f"{distribution}-1.dist-info"
    record.mkdir(parents=True)
    (record / "RECORD").write_text("gadget.py,,\n")
    (record / "top_level.txt").write_text("gadget\n")
    # The lock would raise an error if the package's code were followed.
    (folder / "gadget.py").write_text(
        "import threading\nlock = threading.Lock()\ndef work(): return lock\nclass Tool: pass"
    )
    uses = [
        "def step():\n from gadget import work\n return work()",
        "import gadget\ndef step(): return gadget.work()",
        "from gadget import work\ndef step(): return work()",
        "from gadget import Tool\ntool = Tool()\ndef step(): return tool",
        "def step(): return 'without it'",
    ]
    keys = []
    for version in (1, 2):
        (record / "METADATA").write_text(f"Name: {distribution}\nVersion: {version}\n")
        keys.append(keys_in_new_process(folder, *uses))
    assert [old != new for old, new in zip(*keys, strict=True)] == [True, True, True, True, False]


def test_a_users_module_counts_by_its_code_even_with_a_standard_name(tmp_path):
    keys = []
    for answer in (1, 2):
        (tmp_path / "wave.py").write_text(f"def height(): return {answer}")
        keys += keys_in_new_process(tmp_path, "import wave\ndef step(): return wave.height()")
    assert keys[0] != keys[1]
