"""`init`, `methods`, `data` and `cache`."""

import inspect
import json
import os
import shutil
import textwrap
from pathlib import Path

import click

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.terminal import note
from chisim_cli.experiments.corpora import download
from chisim_cli.experiments.corpora.download import local_archives
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.registry import METHODS, RUN_PARAMETERS, method_of
from chisim_cli.files.cache import CACHE_PARTS, cache_folder, cache_limit
from chisim_cli.files.storage import CONFIGS, relative_path, write_atomically


def init(config: Path, data: Path | None) -> None:
    if config.suffix.lower() not in (".yaml", ".yml"):
        raise ChisimError(f"{config}: a config's name ends in .yaml; name documents with --data")
    if os.path.lexists(config):
        raise ChisimError(f"{config} exists already: name another file")
    example = CONFIGS.parent / "data" / "example.csv"
    documents = relative_path(data, config.parent) if data else str(example)
    path = json.dumps(documents, ensure_ascii=False)  # a JSON string is a YAML one too
    template = (CONFIGS / "common" / "template.yaml").read_text(encoding="utf-8")
    write_atomically(config, template.replace("../../data/example.csv", path))
    note(f"Wrote {config}. Next: chisim run {config}")


def methods(names: tuple[str, ...]) -> None:
    for name in names or METHODS:
        method = method_of({"algorithm": name})
        manual = inspect.getdoc(method.estimator) or ""
        traits = [method.task]
        if method.is_default:
            traits.append("the default")
        if name in METHODS and not method.in_papers:
            traits.append("not in the papers")
        click.echo(f"{name} ({', '.join(traits)})")
        click.echo(textwrap.indent(manual if names else manual.partition("\n")[0], "  "))
        for key, default in method.defaults().items():
            shown = "set by the run" if key in RUN_PARAMETERS else json.dumps(default, default=str)
            click.echo(f"    {key}: {shown}")
        click.echo()


def list_corpora() -> None:
    for name, corpus in CORPORA.items():
        what, count = next(iter(corpus.counts.items()))
        place = next(iter(local_archives(corpus)), f"not fetched ({corpus.archive})")
        click.echo(f"{name:<15} {count:>6,} {what:<9} {place}")


def fetch(names: tuple[str, ...]) -> None:
    for name in names:
        if name not in CORPORA:
            raise ChisimError(f"no corpus '{name}'; {nearest_name(name, CORPORA)}")
    for name in names or [name for name, corpus in CORPORA.items() if corpus.addresses]:
        path, _ = download.fetch(CORPORA[name])
        click.echo(f"{name}: {download.cached_archive(CORPORA[name]) if path.is_file() else path}")


def cache(action: str, clear: bool, everything: bool) -> None:
    click.echo(cache_folder())
    for name, what in CACHE_PARTS.items():
        folder = cache_folder() / name
        is_kept = name == "archives" and not everything
        if (clear or action == "clear") and not is_kept and folder.exists():
            shutil.rmtree(folder)
        sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
        if what or sizes:
            click.echo(
                f"  {name:<10} {len(sizes):>7,} files {sum(sizes) / 2**20:>9,.1f} MiB  {what}"
            )
    click.echo(f"Beyond {cache_limit() / 2**30:g} GiB, what was used longest ago is removed.")
