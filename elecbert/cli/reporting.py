"""The command that writes a report."""

from elecbert.cli import flags


def add_commands(command: flags.NewCommand) -> None:
    pass
