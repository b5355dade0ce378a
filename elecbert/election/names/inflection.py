"""The forms that a name takes in languages with cases: Borzewskiego for Borzewski."""

import re
import unicodedata

# A pattern for the end of a name, and what takes its place. The first that fits is used.
type Rules = tuple[tuple[str, str], ...]

_SHORTEST = 4  # with an ending, a shorter name is often another word
# These endings and scripts tell the language by themselves.
_ANYWHERE: Rules = (
    ("(?<=[scz]k)i", "iego iemu im"),
    ("(?<=[scz]k)a", "iej ą"),
    ("(?<=k)ý", "ého ému ém ým"),
    ("(?<=ov)á", "é ou ej ú"),
    ("[иыо]й", "ого ому им ым ом"),
    ("ая", "ой ую"),
    ("(?<=к)о", "а у ом ові"),
    ("а", "ы и і е у ой ою"),
    ("(?<=[бвгджзклмнпрстфхцчшщ])", "а у е і ом ем ым им"),
    ("ος", "ο ου ε"),
    ("(?<=[αηάή])ς", ""),
)
_CONSONANT = "(?<=[^aeiouyáéíóúýäöüőűı])"
_BY_COUNTRY: dict[str, Rules] = {
    "PL": (
        ("da", "dy dzie dę dą"),
        ("ia", "i ii ię ią"),
        ("a", "y i ie ę ą"),
        ("ek", "ka kowi kiem ku"),
        (_CONSONANT, "a owi em iem u ie"),
    ),
    "CZ SK": (("a", "y ovi u ou"), ("o", "a ovi om"), ("ek", "ka kovi kem"), (_CONSONANT, "a e i ovi em om")),
    "RS HR BA ME SI": ((_CONSONANT, "a u em om"),),
    "DE AT CH NL SE NO DK": (("(?<=[^sxz])", "s"),),
    "HU": (("", "t nak nek ra re ról ről tól től ék"),),
    "FI": (("nen", "sen sta selle sella"), (_CONSONANT, "in ia ille illa ista"), ("", "n lle lla sta")),
    "TR": ((_CONSONANT, "a e ı u ın un dan den"), ("", "na ya ye nu nun nın ndan")),
}


def inflected(name: str, country: str | None) -> tuple[str, ...]:
    """Only the last word changes."""
    name = unicodedata.normalize("NFC", name).lower()
    if name[0] in "@#" or not re.search(rf"[^\W\d_]{{{_SHORTEST}}}$", name):
        return ()
    local = next((rules for countries, rules in _BY_COUNTRY.items() if country in countries.split()), ())
    for end, endings in (*_ANYWHERE, *local):
        if found := re.search(f"{end}$", name):
            return tuple(name[: found.start()] + ending for ending in endings.split(" "))
    return ()
