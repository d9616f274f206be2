"""Python's functions give what the commands give."""

import pandas as pd
import pytest

import chisim_cli
from tests.helpers import EXAMPLE, ROOT, records, snapshot

NEW = ROOT / "data" / "example-new.csv"


def same(frame, output):
    return records(frame.to_csv(index=False)) == records(output)


def test_train_predict_and_classify(chisim):
    notes = pd.read_csv(EXAMPLE).rename(columns={"text": "note"})
    chisim_cli.train(notes, "m.chisim", text_column="note", settings={"methods.chisim-text.C": 1})
    output = chisim("classify", EXAMPLE, NEW, "--set", "methods.chisim-text.C=1").stdout
    assert same(chisim_cli.predict("m.chisim", NEW), output)
    assert same(
        chisim_cli.classify(EXAMPLE, pd.read_csv(NEW)), chisim("classify", EXAMPLE, NEW).stdout
    )
    assert chisim_cli.predict("m.chisim", ["flour and butter"]).label.tolist() == ["baking"]
    assert not snapshot("cache")


def test_audit_cluster_and_similar(chisim):
    assert same(chisim_cli.audit(EXAMPLE), chisim("audit", EXAMPLE).stdout)
    assert same(chisim_cli.cluster(EXAMPLE, 4), chisim("cluster", EXAMPLE, "-k", 4).stdout)
    output = chisim("similar", EXAMPLE, "oven", "--format", "csv").stdout
    assert same(chisim_cli.similar(EXAMPLE, "oven"), output)


def test_a_bad_call_is_a_chisim_error():
    with pytest.raises(chisim_cli.ChisimError, match="did you mean 'text_column'"):
        chisim_cli.cluster(EXAMPLE, 4, text_colum="text")
    with pytest.raises(chisim_cli.ChisimError, match="more clusters"):
        chisim_cli.cluster(["flour", "butter"], 4)
