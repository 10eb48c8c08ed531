"""Freed memory is kept during an expensive step, and handed back after it."""

import platform
import subprocess
import sys

import pytest

# In a process of its own, as earlier tests leave free memory behind.
PROGRAM = """
import psutil
from secondlook._support import cache
from secondlook._support import memory

def megabytes_kept():
    len(b"x" * (400 << 20))
    return (psutil.Process().memory_info().rss - before) >> 20

@cache.cached
def inner():
    return 0

@cache.cached
def failing_step():
    inner()
    print(megabytes_kept())
    raise ValueError

memory._BRIEF_SECONDS = 0
before = psutil.Process().memory_info().rss
try:
    failing_step()
except ValueError:
    print((psutil.Process().memory_info().rss - before) >> 20, megabytes_kept())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the options are glibc's")
def test_memory_is_kept_until_the_outermost_step_ends_even_in_failure():
    during, after, later = map(
        int, subprocess.check_output([sys.executable, "-c", PROGRAM]).split()
    )
    assert during > 350
    assert max(after, later) < 50
