"""What the words of a heading suggest. They are hints: the values and the shape of the table decide."""

import re
import unicodedata
from collections.abc import Callable

from elecbert.data.parsing.strings import name_key

# As `name_key`s, best first.
CANDIDATE_NAMES = ("candidate", "candidates", "candidatename", "contestant", "name", "target", "party")
REGION_NAMES = ("region", "state", "province", "district", "constituency", "county", "statecode", "statepo")
VOTES_NAMES = ("votes", "candidatevotes", "votecount", "popularvote", "vote", "anzahl")
PERCENT_NAMES = ("percent", "percentage", "pct", "share", "voteshare", "votepercent")
# A year far ahead, as in Polska 2050, is part of a name.
YEAR = r"(?<!\d)(?:19\d|20[0-4])\d(?!\d)"


def _has(*starts: str) -> Callable[[str], bool]:
    """A test for a word that starts with one of these patterns, in snake_case and camelCase too."""
    pattern = re.compile(rf"(?:^| )(?:{'|'.join(starts)})")

    def test(heading: str) -> bool:
        plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", heading))
        return bool(
            pattern.search(" ".join(re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain))).lower())
        )

    return test


is_person = _has(r"[ck]andida|contestant|nominee|surname|last ?name|family name|^names?$|nom\b")
is_surname = _has(r"surname|last ?name|family name|nom\b|nachname|apellido|cognome")
is_given_name = _has(r"first ?name|given|forename|prenom|vorname")
is_party = _has(r"part(y|ies|i\b|is\b|ei|ido|ito|ai)|gruppen ?name|liste?\b|nuance|coalition|affiliation")
is_write_in = _has(r"write ?in")
is_mode = _has(r"mode\b|method\b|(vote|voting|count) ?(type|method|channel)|voto em transito")
is_area = _has(
    r"region|state|provin|distri|constituen|count(y|ies|ry)|precinct|ward|riding|division|city|town|parish|borough",
    r"area|jurisdiction|localit|territor|prefect|municip|polling|booth|station|fips|geo|[pa]c\b|ons\b|uf\b|zon[ae]",
    r"com+une|departe?ment|canton|circ[ou]ns|bureau|b vote|estado|secc?(ao|ion)|kabupaten|kecamatan|wilayah",
    r"\w*(gebiet|kreis|bezirk)|(bundes)?land\b|gemeinde",
)
is_level = _has(r"level|ebene|niveau|nivel")
is_kind = _has(r"type|kind|tipo|\w*art\b")
is_contest = _has(
    r"sheet$|(office|contest|race|stage|election)( name| type| title)?$|ballot$|stimme$",
    r"(round|tour|turno|runde|cargo)\b",
)
is_year = _has(r"year|cycle|ann?o\b|annee|\w*jahr|tahun")
is_election_day = _has(r"election ?da|wahltag|dt eleicao|polling da")
is_code = _has(r"id\b|code|fips|cd\b|nr\b|sq\b|\w*nummer")
is_poll = _has(r"poll(ster|s|ing firm)?\b|sample|survey|fieldwork")
is_votes = _has(r"\w*vot(es?|os?|i)\b|voix|\w*stimmen|anzahl|suara|count\b|result\b|total\b")
is_later_round = _has(r"run ?off|(second|2nd|final) round|round \d|(second|2n?d?e?) (tour|turno)|stichwahl")
is_population = _has(r"(sub)?population|sub ?(group|sample)|sample type")
is_percent = _has(r"%|per\b|percent|pct|share|prozent|po[ur]+cent|persen")
is_total = _has(r"total|valid|gultig|exprimes")
# Numbers that stand beside a result and are not it.
is_other_number = _has(
    r"prev|vorp|last|prior|diff|change|swing|margin|majorit|lead\b|seats?\b|sieges|sitze|mandat|diputados|escanos|seggi|evs?\b|delegates|elector",
    r"population|poblacion|census|censo|einwohner",
    r"registered|eligible|turnout|inscrits|rank|position|order|age\b|sample|moe\b|ins$|invalid|informal|rejected",
)

_TOTAL_ROW = re.compile(
    r"(grand|sub)?total|sum$|all$|(all|valid)votes|(votes|ballots)cast|registered|turnout|electorate|margin$|majority$"
)
_NO_VOTE = (
    r"(blank[oa]?|blancs?|blancos?|brancos?|bianch[ei]|void|spoil(ed|t)|(over|under)(?=vote)|invalid[aeio]?s?|informal"
    r"|rejected|rejetes|nul+[aeio]?s?|anulados|ungultige?|ongeldige?|ogiltiga|niewazne|neplatne|gecersiz|tidaksah"
    r"|abstentions?|abstenc(ion|ao|oes)|astenuti|nichtwahler|недеиствительн\w+)"
)
_BALLOT = r"(vot[eoi]s?|ballots?|papers?|bulletins?|schede|stimmen|stemmen|roster|głosy|hlasy|suara|oy|бюллетени)"
_INVALID_ROW = re.compile(rf"({_BALLOT}(en|em)?)?({_NO_VOTE}s?{_BALLOT}*(and|or|et|ou|[ey])?)+$")


def names_no_contestant(name: str) -> bool:
    """Whether a row's name is that of a total, or of ballots that count for nobody."""
    return bool(_TOTAL_ROW.match(name_key(name))) or counts_for_nobody(name)


def counts_for_nobody(name: str) -> bool:
    return bool(_INVALID_ROW.match(name_key(name)))
