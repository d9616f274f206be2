"""`chisim init`, `methods`, `data` and `cache`: what there is to start from."""

import inspect
import json
import os
import shutil
import textwrap
from pathlib import Path

import click

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.terminal import note
from chisim_cli.cli import options


@click.command(
    short_help="Write a config to start from.",
    epilog=options.examples("init mine.yaml --data data/example.csv"),
)
@click.argument("config", type=options.PATH, default="experiment.yaml")
@click.option("--data", type=options.PATH, help="Your labelled documents.  [default: the example]")
def init(config: Path, data: Path | None) -> None:
    """Write a CONFIG with comments, from which to start an experiment.

    Without a name, it is called experiment.yaml.
    """
    from chisim_cli.files.storage import CONFIGS, relative_path, write_atomically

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


@click.command(
    short_help="List the algorithms and their parameters.",
    epilog=options.examples("methods", "methods chisim_text"),
)
@click.argument("names", nargs=-1, metavar="[ALGORITHM]...")
def methods(names: tuple[str, ...]) -> None:
    """List the algorithms and their parameters, or explain the ones that you name."""
    from chisim_cli.experiments.registry import METHODS, RUN_PARAMETERS, method_of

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


@click.group(
    short_help="List and download the public corpora.", epilog=options.examples("data list")
)
def data() -> None:
    """List and download the public corpora on which the experiments run."""


@data.command(
    "list", short_help="Show each corpus, and where it is.", epilog=options.examples("data list")
)
def list_corpora() -> None:
    """Show each corpus, and where it is on this machine."""
    from chisim_cli.experiments.corpora.download import local_archives
    from chisim_cli.experiments.corpora.registry import CORPORA

    for name, corpus in CORPORA.items():
        what, count = next(iter(corpus.counts.items()))
        place = next(iter(local_archives(corpus)), f"not fetched ({corpus.archive})")
        click.echo(f"{name:<15} {count:>6,} {what:<9} {place}")


@data.command(
    short_help="Download corpora into the cache.", epilog=options.examples("data fetch lingspam")
)
@click.argument("names", nargs=-1, metavar="[CORPUS]...")
def fetch(names: tuple[str, ...]) -> None:
    """Download corpora into the cache, and check that each has the documents that it should.

    Without names, it downloads every corpus that has a public address.
    """
    from chisim_cli.experiments.corpora import download
    from chisim_cli.experiments.corpora.registry import CORPORA

    for name in names:
        if name not in CORPORA:
            raise ChisimError(f"no corpus '{name}'; {nearest_name(name, CORPORA)}")
    for name in names or [name for name, corpus in CORPORA.items() if corpus.addresses]:
        path, _ = download.fetch(CORPORA[name])
        click.echo(f"{name}: {download.cached_archive(CORPORA[name]) if path.is_file() else path}")


@click.command(
    short_help="Show or clear the cache.", epilog=options.examples("cache", "cache clear")
)
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
@click.option("--clear", is_flag=True, help="Do the same as `chisim cache clear`.")
@click.option("--all", "everything", is_flag=True, help="Clear the downloaded corpora too.")
def cache(action: str, clear: bool, everything: bool) -> None:
    """Show what the cache holds, or clear it. Your results and models are not in it."""
    from chisim_cli.files.cache import CACHE_PARTS, cache_folder, cache_limit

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
