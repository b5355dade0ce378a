"""The command that looks at posts before any model does."""

from elecbert.cli import flags


def add_commands(command: flags.NewCommand) -> None:
    inspect = command("inspect", "check the columns, dates, languages and mentions, and suggest aliases")
    flags.posts_argument(inspect)
    flags.election_flags(inspect)
    flags.reading_flags(inspect)
