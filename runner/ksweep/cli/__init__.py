"""The command line. A command imports the api only when it runs, so that the help appears at once."""

import sys
from collections.abc import Callable

import typer

from ksweep import StudyError
from ksweep.cli import console, looking, running, streams, using
from ksweep_steps.errors import OUT_OF_MEMORY

app = typer.Typer(
    help="Run a clustering study from a YAML spec, and get one comparison report.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: list[Callable[..., None]] = [
    running.run,
    running.validate,
    running.plan,
    looking.inspect,
    looking.init,
    using.predict,
    using.track,
    using.compare,
    using.export,
    looking.examples,
    looking.methods,
    looking.schema,
    looking.cache,
]
for command in COMMANDS:
    app.command()(command)


def main() -> None:
    streams.guard()
    try:
        app(prog_name="ksweep")
    except StudyError as error:
        console.say(str(error), sys.stderr)
        sys.exit(2)
    except MemoryError:
        console.say(str(OUT_OF_MEMORY), sys.stderr)
        sys.exit(2)
    finally:
        fault = streams.output_fault()
        if fault:
            console.say(f"Standard output cannot be written: {fault}.", sys.stderr)
            sys.exit(2)
