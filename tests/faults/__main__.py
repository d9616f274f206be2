"""Copy the checkout, seed the faults into the copy, and hunt for each of them there."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from chisim_cli.files.cache import cache_folder
from tests.faults.seeding import Source
from tests.helpers import ROOT

_COPIED = ("chisim_cli", "configs", "data", "results", "tests")

parser = argparse.ArgumentParser(prog="make faults", description=__doc__)
parser.add_argument("--seed", type=int, default=0, help="The seed of the random faults.")
parser.add_argument("--tens", type=int, default=7, help="How many tens of random faults to draw.")
parser.add_argument("--only", type=int, nargs="+", help="Try only the faults with these numbers.")
arguments = parser.parse_args()

source = Source(ROOT / "chisim_cli")
faults = [*source.named_faults(), *source.random_faults(arguments.tens, arguments.seed)]
wanted = [
    {"number": number, "area": x.area, "name": f"{x.file}:{x.right.lineno} {x.name}"}
    for number, x in enumerate(faults)
    if not arguments.only or number in arguments.only
]
with TemporaryDirectory() as folder:
    copy = Path(folder)
    for name in _COPIED:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", copy)
    for file, text in source.seeded(faults).items():
        (copy / "chisim_cli" / file).write_text(text, "utf-8")
    (copy / "faults.json").write_text(json.dumps(wanted))
    environment = os.environ | {
        "PYTHONPATH": folder,
        "CHISIM_CACHE": str(copy / "cache"),  # no faulty score may reach the real cache
        "CHISIM_MIRROR": os.environ.get("CHISIM_MIRROR") or str(cache_folder() / "archives"),
        "CHISIM_OFFLINE": "1",
        # A pool of threads or of processes does not survive a fork.
        "JOBLIB_MULTIPROCESSING": "0",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    hunt = subprocess.run([sys.executable, "-m", "tests.faults.hunt"], cwd=copy, env=environment)
sys.exit(hunt.returncode)
