"""The `chisim` command: its subcommands, and how it ends when something goes wrong."""

import errno
from concurrent.futures import BrokenExecutor
from typing import Any

import click

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.terminal import note
from chisim_cli.cli.agree import agree
from chisim_cli.cli.audit import audit
from chisim_cli.cli.catalogue import cache, data, init, methods
from chisim_cli.cli.classify import classify
from chisim_cli.cli.cluster import cluster
from chisim_cli.cli.count import count
from chisim_cli.cli.evaluate import evaluate
from chisim_cli.cli.experiments import check, report, run, tables
from chisim_cli.cli.label import label
from chisim_cli.cli.options import examples
from chisim_cli.cli.predict import predict
from chisim_cli.cli.regress import regress
from chisim_cli.cli.similar import similar
from chisim_cli.cli.train import train

_SECTIONS: dict[str, list[click.Command]] = {
    "To check the papers": [tables, check, data],
    "To compare methods": [run, init, methods, report],
    "To label documents": [label, train, predict, classify, audit, evaluate],
    "To find topics and count them": [cluster, count, regress, agree, similar],
    "To free disk space": [cache],
}
_RESUME = "The same command carries on from the scores saved so far."


def _resumes(ctx: click.Context) -> bool:
    return ctx.invoked_subcommand in ("run", "tables")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ChisimError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise  # click ends quietly
            note(f"Error: {error}")
            ctx.exit(error.exit_code if isinstance(error, ChisimError) else 2)
        except (BrokenExecutor, MemoryError):
            advice = f"Try fewer --jobs. {_RESUME}" if _resumes(ctx) else "Try fewer documents."
            note(f"Error: out of memory, or a worker was killed. {advice}")
            ctx.exit(1)
        except KeyboardInterrupt:
            note(f"Interrupted. {_RESUME}" if _resumes(ctx) else "Interrupted.")
            ctx.exit(130)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands by who needs them."""
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{x.name:{width}}", str(x.short_help)) for x in commands])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:  # which is how a shell completes a word
            _refuse_second_values(command, arguments)
        return name, command, arguments


def _refuse_second_values(command: click.Command, arguments: list[str]) -> None:
    """Refuse two different values for an option that takes one. Click would keep the last."""
    options = [x for x in command.params if isinstance(x, click.Option) and not x.is_flag]
    # A copy of the command in which every option is repeatable shows all the values given.
    repeatable = click.Command(
        command.name,
        params=[click.Option([*x.opts, str(x.name)], multiple=True) for x in options],
    )
    given = repeatable.make_context(
        command.name, list(arguments), ignore_unknown_options=True, resilient_parsing=True
    ).params
    for option in options:
        values = given[str(option.name)] or ()
        if option.multiple or len(values) < 2:
            continue
        if len({option.type(value, option) for value in values}) > 1:
            raise ChisimError(
                f"{' / '.join(option.opts)} takes one value, but was given {listed(values)}"
            )


@click.group(
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    epilog=examples("run demo", "train data/example.csv --out hobbies.chisim", "train --help"),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="chisim", prog_name="chisim")
def main() -> None:
    """Reproduce two papers' tables, compare methods, label documents, and find their topics."""
