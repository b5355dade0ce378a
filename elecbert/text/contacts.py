"""The parts of a post that lead to a person: links, e-mail addresses, handles and phone numbers."""

import html
import re

from elecbert.data.parsing.strings import LINK

_ADDRESS = r"(?<![\w.+-])[\w.+-]*[@\uff20]\w[\w@.-]*"
_PROFILE = r"(?<![\w.-])[\w.-]+\.[a-z]{2,}/\S+|\bu/[\w-]+"
_PHONE = r"\d(?:[ ().-]{0,2}\d){6,}"
CONTACT = re.compile(rf"(?P<link>{LINK}|{_PROFILE})|(?P<address>{_ADDRESS})|{_PHONE}")

_STAND_INS = {"link": " https://_ ", "address": " @_ ", None: " "}


def without_contacts(text: str) -> str:
    """A link or a handle leaves a stand-in, so that later steps still see that there was one."""
    return CONTACT.sub(lambda match: _STAND_INS[match.lastgroup], html.unescape(text))
