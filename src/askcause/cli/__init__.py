"""The command line: flags to questions, answers to standard output, mistakes to an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Group, MissingArgumentError, Parameter, UnusedCliTokensError

from askcause import __version__
from askcause.cli.terminal import as_flags, tell
from askcause.core.errors import AskcauseError, InputError, NotIdentifiable
from askcause.questions import ASK, EXPLAIN, GRAPH, QUESTIONS
from askcause.report.document import error_json

BAD_INPUT, NOT_IDENTIFIABLE, INTERRUPTED = 2, 3, 130

# Each heading's commands, as `module:function`. Those of the questions come first under theirs.
_OTHER_COMMANDS = {
    "Start here": ["demo:demo", "open:open", "plan:plan"],
    ASK: ["predict:predict"],
    EXPLAIN: [],
    GRAPH: ["discover:discover"],
    "Share": ["report:report"],
    "Experiment": ["simulate:simulate", "paper:paper"],
}
_COMMANDS = {
    heading: [f"{title}:{title}" for title, listing in QUESTIONS.items() if listing.heading == heading]
    + others
    for heading, others in _OTHER_COMMANDS.items()
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    tokens = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(tokens)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has had enough. Python would complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


def _run(tokens: list[str]) -> int:
    try:
        command, bound, _ = _app(tokens).parse_args(tokens, print_error=False, exit_on_error=False)
        status = command(*bound.args, **bound.kwargs)
    except CycloptsError as error:
        asked = " ".join(["askcause", *(error.command_chain or ())])
        return _refuse(InputError(f"{_explained(error, asked)}\nSee `{asked} --help`."), tokens)
    except AskcauseError as error:
        return _refuse(error, tokens)
    return status or 0


def _explained(error: CycloptsError, asked: str) -> str:
    # A flag that takes several values will have swallowed a table's name that follows it.
    if isinstance(error, MissingArgumentError) and "--data" in str(error):
        return f"DATA is missing. Name the table first, as in `{asked} table.csv ...`."
    if isinstance(error, UnusedCliTokensError):
        words = " ".join(error.unused_tokens or ())
        return f'No flag takes {words!r}. Put a value that has spaces in quotes, as in --level "One year".'
    return str(error)


def _refuse(error: AskcauseError, tokens: list[str]) -> int:
    unanswerable = isinstance(error, NotIdentifiable)
    tell(f"{'Not identifiable' if unanswerable else 'Error'}: {as_flags(str(error))}")
    if "--json" in tokens:
        print(error_json(error))
    return NOT_IDENTIFIABLE if unanswerable else BAD_INPUT


def _app(tokens: list[str]) -> App:
    app = App(
        name="askcause",
        help="Ask a table a causal question: get a number with an honest interval, a picture and a reason.",
        help_epilogue="Exit status: 0 answered, 2 bad input, 3 not identifiable.",
        help_format="plaintext",
        version=f"askcause {__version__}",
        default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
    )
    # Only the help's list of commands needs them all loaded.
    listing = not tokens or tokens[0].startswith("-")
    app["--help"].group = app["--version"].group = Group("About", sort_key=len(_COMMANDS))
    for place, (title, commands) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=place)
        for rank, command in enumerate(commands):
            module, function = command.split(":")
            name = function.replace("_", "-")
            target = (
                getattr(import_module(f"{__name__}.{module}"), function)
                if listing
                else f"{__name__}.{command}"
            )
            app.command(target, name=name, group=group, sort_key=rank)
    return app
