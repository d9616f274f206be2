"""What is written is well formed, and a write that fails is reported plainly."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.figures import figure_bytes
from chisim_cli.files.writers.rows import write_file
from tests.files.test_exports import column, read
from tests.helpers import ROOT

LABEL = "a\x01b-\x1b-c\x08\uffff <&>"


def test_control_characters_leave_an_svg_well_formed():
    figure = Figure()
    figure.subplots().set_yticks([0], [LABEL])
    figure.suptitle(LABEL)
    assert ElementTree.fromstring(figure_bytes(figure, "svg")).tag.endswith("}svg")


def test_control_characters_come_back_from_a_workbook():
    write_file(Sheet(["text", "note"], [["rye", LABEL]]), Path("d.xlsx"), None, "")
    assert column(read("d.xlsx")[0], "note") == [LABEL]


_WRITE_WITH_LITTLE_ROOM = """
import resource
from pathlib import Path
import openpyxl
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.rows import write_file

resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))
for n_rows in range(100, 300, 2):  # so that the room ends in the middle, or in the last write
    try:
        write_file(Sheet(["text"], [["rye bread"]] * n_rows), Path("d.xlsx"), None, "")
        print("written")
    except ChisimError as error:
        print(str(error)[:12])
    openpyxl.load_workbook("d.xlsx")  # the new file or the old one, but a whole one
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_workbook_that_finds_no_room_gives_a_message_and_no_damaged_file(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = [sys.executable, "-B", "-c", _WRITE_WITH_LITTLE_ROOM]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stderr == ""
    assert set(result.stdout.splitlines()) == {"written", "cannot write"}
