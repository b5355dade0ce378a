"""The one error that users see."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from elecbert.common.messages import Message, Option, OptionStyle, as_keyword, message_of


class ElecbertError(Exception):
    """A problem that the user can fix: what is wrong, and then a sentence for each way to fix it."""

    def __init__(self, problem: str | Message, *fixes: str | Message) -> None:
        super().__init__(problem, *fixes)
        self.problem, self.fixes = message_of(problem), list(map(message_of, fixes))

    @property
    def options(self) -> list[Option]:
        """Those that the fixes name."""
        return [option for fix in self.fixes for option in fix.options]

    def worded(self, style: OptionStyle) -> str:
        return " ".join(sentence.worded(style) for sentence in (self.problem, *self.fixes))

    def within(self, place: str) -> ElecbertError:
        return ElecbertError(Message("{}: {}", place, self.problem), *self.fixes)

    def __str__(self) -> str:
        return self.worded(as_keyword)


class CutShort(ElecbertError):
    """Nothing is wrong with the command, so the work done so far is worth keeping."""


def listing(items: Iterable[object], limit: int = 20) -> str:
    """Items quoted for a message, cut short so that a misread file cannot flood the terminal."""
    shown = [repr(str(item)[:60]) for item in items]
    more = f" and {len(shown) - limit} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report faults of the machine as `ElecbertError`."""
    try:
        yield
    except ElecbertError:
        raise
    except Exception as error:
        if _is_full_disk(error):
            raise ElecbertError("The disk is full. Free some space, then run the same command to resume.") from error
        if type(error).__name__ == "OutOfMemoryError":  # by name, so that torch stays unimported
            raise ElecbertError(
                "The GPU ran out of memory.",
                Message("Lower {}.", Option("batch_size")),
                Message(
                    "When training, raise {} by the same factor to keep the recipe.", Option("gradient_accumulation")
                ),
            ) from error
        if isinstance(error, OSError) and error.filename:
            raise ElecbertError(f"Cannot use {error.filename}: {error.strerror}.") from error
        raise


def _is_full_disk(error: BaseException | None) -> bool:
    # Arrow, safetensors and torch each wrap a failed write in an error of their own.
    while error is not None:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return True
        signs = ("No space left on device", "File too large", "file write failed", "unexpected pos", "iostream error")
        if any(sign in str(error) for sign in signs):
            return True
        error = error.__cause__ or error.__context__
    return False
