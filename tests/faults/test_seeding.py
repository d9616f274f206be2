"""The faults of `make faults` still fit the source, and only the one that is switched on acts."""

import pytest

from tests.faults import switch
from tests.faults.seeding import AREAS, Source
from tests.helpers import ROOT, write


def test_the_faults_can_be_seeded_into_todays_source():
    source = Source(ROOT / "chisim_cli")
    drawn = list(source.random_faults(tens=1, seed=0))
    assert len(drawn) == 10 and {fault.area for fault in drawn} == AREAS.keys()
    for file, text in source.seeded([*source.named_faults(), *drawn]).items():
        compile(text, file, "exec")


@pytest.mark.parametrize(("number", "expected"), [("", 7), ("0", 5), ("1", 2.5)])
def test_one_fault_is_on_at_a_time(tmp_path, monkeypatch, number, expected):
    write("analysis/scores.py", '"""A score."""\ndef score(a, b, c): return a * b + c')
    source = Source(tmp_path)
    faults = sorted(source.random_faults(tens=1, seed=0), key=lambda fault: -len(fault.name))
    module = {}
    exec(source.seeded(faults)["analysis/scores.py"], module)
    monkeypatch.setenv(switch.VARIABLE, number)
    assert module["score"](3, 2, 1) == expected
