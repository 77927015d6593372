"""Every command that the manual shows prints what the manual says."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))]
TRANSCRIPTS = [block for page in PAGES for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL)]
EXAMPLES = [part.split("\n", 1) for block in TRANSCRIPTS for part in block.split("$ symfdiv ")[1:]]


@pytest.mark.parametrize(("arguments", "expected"), EXAMPLES, ids=[arguments for arguments, _ in EXAMPLES])
def test_a_shown_command_prints_what_is_shown(arguments, expected):
    command = [sys.executable, "-m", "symfdiv", *shlex.split(arguments)]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == expected
