"""What proves that a process has died."""

import shutil
import subprocess
import sys

from engine.host import lifeline

DIES = """
import os, pathlib, sys
from engine.host import lifeline
with lifeline.held(pathlib.Path(sys.argv[1]), 1):
    os.kill(os.getpid(), 9)
"""


def test_only_the_very_file_that_a_killed_process_held_proves_its_death(tmp_path):
    folder, copy = tmp_path / "lifelines", tmp_path / "copy"
    subprocess.run([sys.executable, "-c", DIES, folder])
    with lifeline.held(folder, 2):
        shutil.copytree(folder, copy)
        assert [lifeline.has_died(folder, owner) for owner in (1, 2, 3)] == [True, False, False]
        assert not lifeline.has_died(copy, 2)
    assert not lifeline.has_died(folder, 2)
