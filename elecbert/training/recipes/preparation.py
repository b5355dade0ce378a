"""A recipe's preparation, with the slang of its languages and the user's own."""

from pathlib import Path

from elecbert.common.config import read_yaml
from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.data.options import Request, refuse_row
from elecbert.data.parsing.strings import name_key
from elecbert.data.sources import sources_of
from elecbert.data.tables import as_text
from elecbert.text.preparation import SLANG, Preparation
from elecbert.training.recipes.common import Recipe

_SLANG_NAMES = {"slang", "alay", "informal", "abbreviation"}
_MEANING_NAMES = {"meaning", "formal", "standard", "expansion", "baku"}


def preparation_of(recipe: Recipe) -> Preparation:
    slang: dict[str, str] = {}
    if "slang" in recipe.prepare:
        for language in reversed(recipe.languages):  # the first has the last word
            slang |= read_yaml(SLANG / f"{language}.yaml")
        slang |= _read_lexicon(recipe.lexicon) if recipe.lexicon else {}
        if "lower" in recipe.prepare:
            slang = {word: meaning.lower() for word, meaning in slang.items()}
    return Preparation(
        steps=recipe.prepare, languages=recipe.languages, keep_negations=recipe.keep_negations, slang=slang
    )


def _read_lexicon(path: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for source in sources_of(Path(path), {}):
        for table in source.tables(Request({}, _SLANG_NAMES | _MEANING_NAMES, _SLANG_NAMES, refuse_row)):
            found = [[n for n in table.column_names if name_key(n) in keys] for keys in (_SLANG_NAMES, _MEANING_NAMES)]
            if not all(found):
                raise ElecbertError(
                    f"{path} needs the columns `slang` and `meaning`. Its columns are {listing(table.column_names)}."
                )
            words, meanings = (as_text(table[names[0]]).fill_null("").to_pylist() for names in found)
            entries |= {
                w.strip().lower(): m.strip() for w, m in zip(words, meanings, strict=True) if w.strip() and m.strip()
            }
    if phrases := [words for words in entries if " " in words]:
        note(f"Slang is looked up a word at a time, so these in {path} are not used: {listing(phrases, 5)}.")
    if len(phrases) == len(entries):
        raise ElecbertError(f"{path} has no word with a meaning.")
    return entries
