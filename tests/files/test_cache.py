import os
import time

import numpy as np
import pytest

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.cache import Cache, trim_cache

DAY = 86_400


def test_the_cache_gives_up_what_was_used_longest_ago_but_no_corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("CHISIM_CACHE", str(tmp_path))
    monkeypatch.setenv("CHISIM_CACHE_GIB", str(3000 / 2**30))
    scores, archives = Cache("scores"), Cache("archives")
    for cache, key, days in [(archives, "corpus", 9), *((scores, f"{n}", n) for n in (4, 3, 2, 1))]:
        cache.put(key, "x" * 1000)
        os.utime(cache.folder / key, (0, time.time() - days * DAY))
    assert scores.get("4", str)
    trim_cache()
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["1", "4", "corpus"]


def test_what_a_running_job_may_need_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("CHISIM_CACHE", str(tmp_path))
    monkeypatch.setenv("CHISIM_CACHE_GIB", "0")
    Cache("documents").put("new", "value")
    trim_cache()
    assert Cache("documents").get("new", str) == "value"


@pytest.mark.parametrize(
    ("intact", "damaged"),
    [
        (b"(9000,)", b"(1000,)"),  # NumPy stops reading before the checksum
        (b"(9000,), }", b"(9000,), {"),  # its parser raises an error of the module tokenize
        (np.int64(5000).tobytes(), np.int64(7).tobytes()),
    ],
    ids=["shape", "header", "value"],
)
def test_a_damaged_value_reads_as_missing(intact, damaged):
    cache = Cache("documents")
    cache.put("key", {"numbers": np.arange(9000)})
    assert cache.get("key", dict)["numbers"].tolist() == list(range(9000))
    path = cache.folder / "key"
    path.write_bytes(path.read_bytes().replace(intact, damaged))
    assert cache.get("key", dict) is None


@pytest.mark.parametrize("limit", ["lots", "-1", "nan"])
def test_a_limit_that_is_no_size_is_refused(limit, monkeypatch):
    monkeypatch.setenv("CHISIM_CACHE_GIB", limit)
    with pytest.raises(ChisimError, match="CHISIM_CACHE_GIB"):
        trim_cache()
