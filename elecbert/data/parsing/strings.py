"""Links and names, as people write them."""

import unicodedata

# For Python's patterns and Arrow's alike. A post may be cut off anywhere in a link.
LINK = r"(?i:https?:|\bwww\.|pic\.twitter\.com/)\S*"


def name_key(name: str) -> str:
    """Equal for names that differ only in case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
