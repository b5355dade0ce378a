"""The commands that keep running: the web app and the monitor."""

from elecbert.cli import flags


def add_commands(command: flags.NewCommand) -> None:
    pass
