"""Reading the commands of the README and docs, and what each must print or write."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from sklearn.metrics import adjusted_rand_score

from chisim_cli.experiments.registry import METHODS
from tests.helpers import ROOT, as_csv, example_rows, load_experiment, records, write

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDE = ROOT / "docs/counting.md"  # its blocks depend on each other, so it has a test of its own
TRUTH = dict(example_rows())


def blocks(language, pages=PAGES):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in pages for block in fence.findall(page.read_text())]


def commands(page):
    return [shlex.split(x, comments=True) for b in blocks("sh", [page]) for x in b.splitlines()]


def opens_a_page(command):
    return command[0] == "label" and not {"--next", "--answers"} & set(command)


def label_on_the_page(command, n_answers=40):
    """Answer as a user would who knows the example's labels, and then stop the command."""
    call = [*map(str, command), "--no-browser"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()

            def ask(path, content=None):
                headers = {"Content-Type": "application/json", "Origin": address.rsplit("/", 2)[0]}
                request = Request(address + path, content and json.dumps(content).encode(), headers)
                return json.load(build_opener(ProxyHandler({})).open(request))

            for _ in range(n_answers):
                state = ask("state")
                shown = state["question"]
                answer = {"row": shown["row"], "labels": [TRUTH[shown["text"]]]}
                ask("answer", {"revision": state["status"]["revision"], **answer})
        finally:
            process.terminate()
    return ""


def _rows(command, output):
    if "--out" in command:
        output = Path(command[command.index("--out") + 1]).read_text()
    return records(output)


def _predicted(command, output):
    rows = _rows(command, output)
    if "groups" in rows[0]:
        return rows[0]["names"]
    given = [row for row in rows if row["label"]]
    right = sum(row["label"] == row.get("input_label", TRUTH.get(row["text"])) for row in given)
    return right > 0.7 * len(given) > 0.5 * len(rows)


def _grouped(command, output):
    rows = _rows(command, output)
    found = [row["groups"].split(";")[0] for row in rows]
    return adjusted_rand_score(found, [TRUTH[row["text"]] for row in rows]) > 0.03


def _trained(command, output):
    if "What to expect" not in output:
        return "cannot know its accuracy" in output
    return float(re.search(r"chisim-text +([\d.]+)", output)[1]) > 60


def _labelled(command, output):
    rows = _rows(command, output)
    if "--next" in command:
        filled_in = [(row | {"label": TRUTH[row["text"]]}).values() for row in rows]
        write(command[command.index("--out") + 1], as_csv(filled_in, rows[0]))  # as the docs ask
        return len({row["text"] for row in rows}) == int(command[command.index("--next") + 1])
    return sum(row["label"] == TRUTH[row["text"]] for row in rows) == 40


def _agreed(command, output):
    alpha = float(records(output)[0]["alpha"])
    return 0.6 < alpha < 1 if "--coder-column" in command else alpha == 1


def _audited(command, output):
    rows = _rows(command, output)
    return rows and all(row["label"] != row.get("suggested") for row in rows)


def _counted(command, output):
    rows = _rows(command, output)
    first = [float(row["share"]) for row in rows if row["group"] == rows[0]["group"]]
    return len(first) == 4 and abs(sum(first) - 1) < 0.01


def scores_beat_chance(output):
    return np.median([float(x) for x in re.findall(r"(\d+\.\d\d) ±", output)]) > 50


def _ran(command, output):
    if command[1].startswith("configs/"):
        return output in blocks("text", PAGES[:1])  # the README shows it whole
    return scores_beat_chance(output) and "reproduced" not in output


EXPECTED = {
    "run": _ran,
    "agree": _agreed,
    "tables": lambda _, output: "reproduced" in output,
    "check": lambda _, output: output.startswith("ok "),
    "report": lambda command, _: "±" in Path(command[-1], "README.md").read_text(),
    "init": lambda *_: load_experiment("experiment.yaml").points,
    "train": _trained,
    "predict": _predicted,
    "classify": _predicted,
    "label": _labelled,
    "audit": _audited,
    "count": _counted,
    "regress": lambda _, output: sum("date" in row["term"] for row in records(output)) == 4,
    "evaluate": lambda _, output: "astronomy" in output,
    "cluster": _grouped,
    "similar": lambda _, output: re.search("eyepiece|mirror|planet|sky|moon|galaxies", output),
    "methods": lambda _, output: all(f"{name} (" in output for name in METHODS),
    "data": lambda _, output: "18,846" in output,
    "cache": lambda _, output: "finished runs" in output,
}


def check_commands(page, run, program):
    """`run` takes a command's arguments and gives its output. `program` starts a process."""
    for name, *command in commands(page):
        if name != "chisim" or "paper.yaml" in command or "results/paper" in command:
            continue
        # With fewer runs, a config would get no verdicts, and a record under another name.
        is_shortened = command[0] == "run" and not command[1].endswith(".yaml")
        if opens_a_page(command):
            output = label_on_the_page([*program, *command])
        else:
            output = run(*command, *["--runs", 2] * is_shortened)
        assert EXPECTED[command[0]](command, output), (command, output)
