"""The parts of a post that lead to a person: links, e-mail addresses, handles and phone numbers."""

import html
import re

from elecbert.data.parsing.strings import LINK

_AT = r"(?: ?[\[({<] ?(?:at|@) ?[\])}>] ?| ?@ ?)"
_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot )"
_HOST = rf"[\w-]+(?:(?:{_DOT}|\.)[\w-]+)+"
_MAILBOX = rf"(?<![\w.+-])[\w.+-]{{1,64}}(?:{_DOT}[\w+-]{{1,64}}){{0,3}}"
# Written so that no link is made of it: `jane[at]host[dot]example`, `@ jane`, and the name in `RT jane:`.
DISGUISED_ADDRESS = (
    rf"(?i:{_MAILBOX}(?:{_AT}(?=[^\W\d])(?<!\s@){_HOST}| at (?=[\w.-]+{_DOT}){_HOST}| ?[\[({{]at[\])}}] ?[\w-]+)"
    r"|[@\uff20] (?=[\w.-]{0,30}?[^\W\d])\w(?:[\w.-]*\w)?"
    r"|(?<=\b[rm]t )\w[\w.-]*(?-i: [A-Z][\w.-]*){0,2}(?= ?:(?!//)))"
)
_ADDRESS = rf"{DISGUISED_ADDRESS}|(?<![\w.+-])[\w.+-]*[@\uff20]\w[\w@.-]*"
_PROFILE = r"(?<![\w.-])[\w.-]+\.[a-z]{2,}/\S+|\bu/[\w-]+"
_PHONE = r"\d(?:[ ().-]{0,2}\d){6,}"
CONTACT = re.compile(rf"(?P<link>{LINK}|{_PROFILE})|(?P<address>{_ADDRESS})|{_PHONE}")

_STAND_INS = {"link": " https://_ ", "address": " @_ ", None: " "}


def without_contacts(text: str) -> str:
    """A link or a handle leaves a stand-in, so that later steps still see that there was one."""
    return CONTACT.sub(lambda match: _STAND_INS[match.lastgroup], html.unescape(text))
