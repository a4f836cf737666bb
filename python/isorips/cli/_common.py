"""What every subcommand shares: errors as one line, and output that is whole or absent."""

import codecs
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import Any, TextIO, TypeVar

import click

from isorips._extras import MissingExtra, require
from isorips._io import atomic_writer

INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)
OUTPUT = click.Path(dir_okay=False, writable=True, readable=False, allow_dash=True)
Command = TypeVar("Command", bound=Callable[..., Any])
# What `kill`, a closed terminal and batch schedulers send to end a job. Windows has only the first.
_ENDING = ("SIGTERM", "SIGHUP", "SIGXCPU", "SIGUSR1", "SIGUSR2")

jobs_option = click.option("-j", "--jobs", type=int, help="Threads.  [default: all cores]")


class ReportingGroup(click.Group):
    """Reports bad input and failed files in a line, where Python would print a traceback."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            with _unwinding_on_signals():
                return super().main(*args, **kwargs)
        except OSError as error:  # from printing --help or --version
            _reported(error).show()
            sys.exit(1)
        finally:
            try:
                sys.stdout.flush()
            except OSError:  # it has been reported, and Python would try again as it exits
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            raise _reported(error) from None
        except (ValueError, MissingExtra) as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory") from None


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Lets unfinished files be removed, as after Ctrl-C, and then dies of the same signal."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # `timeout` sends two, and the second must not stop the clean-up
            sys.exit(128 + number)

    known = [getattr(signal, name) for name in _ENDING if hasattr(signal, name)]
    may_handle = threading.current_thread() is threading.main_thread()
    fatal = [n for n in known if may_handle and signal.getsignal(n) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _reported(error: OSError) -> click.ClickException:
    where = f"{error.filename}: " if error.filename else ""
    return click.ClickException(f"{where}{error.strerror or error}")


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"Warning: {message}", err=True)


def _check_encoding(_: click.Context, __: click.Parameter, name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return codecs.lookup(name).name


def encoding_option(of: str, name: str = "--encoding") -> Callable[[Command], Command]:
    text = f"The encoding of {of}.  [default: utf-8]"
    return click.option(name, default="utf-8", metavar="NAME", callback=_check_encoding, help=text)


def list_option(*names: str, help: str) -> Callable[[Command], Command]:
    """An option that takes names, separated by commas or given one by one."""

    def split(_: object, __: object, lists: Iterable[str]) -> list[str] | None:
        found = [name.strip() for text in lists for name in text.split(",")]
        return list(filter(None, found)) if lists else None

    return click.option(*names, multiple=True, metavar="LIST", callback=split, help=help)


def picture_format(path: str) -> str:
    """The format of `--plot`, once it is known that it can be drawn."""
    kind = os.path.splitext(path)[1][1:].lower()
    if kind not in ("png", "pdf", "svg"):
        raise click.UsageError("--plot needs a name that ends in .png, .pdf or .svg")
    require("matplotlib", "plot")
    return kind


def protect_inputs(output: str | None, inputs: Iterable[str | None]) -> None:
    """Refuses an output that would replace one of the command's own inputs."""
    if output and os.path.isfile(output):
        for path in inputs:
            if path and os.path.isfile(path) and os.path.samefile(output, path):
                raise click.UsageError(f"{output} is an input, and would be overwritten")


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """Standard output for "-", or else a file that appears only if the command succeeds."""
    if path != "-":
        with atomic_writer(path) as file:
            yield file
        return
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    yield sys.stdout
    sys.stdout.flush()
