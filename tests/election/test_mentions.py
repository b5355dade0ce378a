import re
import unicodedata

import pyarrow as pa
import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from elecbert.election.definition import Election


def election_of(candidates, **more):
    return Election.load({"date": "2030-01-01", "candidates": candidates, **more})


def names(election, text):
    named = election.named_in(pa.array([text], pa.string()))[0]
    return [name for name, is_named in zip(election.names, named, strict=True) if is_named]


def check(election, name, naming, not_naming):
    texts = [*naming.split("|"), *not_naming.split("|")]
    assert [text for text in texts if name in names(election, text)] == naming.split("|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BIDEN's plan, or Trump’s?", ["Biden", "Trump"]),
        ("anti-Trump", ["Trump"]),
        ("@joebiden hello", ["Biden"]),
        ("#Biden2020 #donaldtrump", ["Biden", "Trump"]),
        ("#VoteBiden #TRUMP2020", ["Biden", "Trump"]),
        ("#TrumpVirus #bidenharris2020", ["Biden", "Trump"]),
        ("#nevertrump #bidenforpresident", ["Biden", "Trump"]),
        ("Trump2020", ["Trump"]),
        ("a trumpet, #trumpet, #TRUMPET, #strumpet, trumpé", []),
        ("@JoeBidenFan @TrumpWarRoom", []),
        ("https://example.org/trump-news", []),
        (None, []),
    ],
)
def test_whom_a_post_names(text, expected):
    assert names(Election.load("us2020"), text) == expected


@pytest.mark.parametrize(
    ("alias", "naming", "not_naming"),
    [
        ("a.b (c)", "for a.b (c)!", "axb c"),
        ("#maga", "#MAGA2020", "maga"),
        ("🌹", "vote🌹", "vote"),
        ("Núñez", "NUNEZ|Nu\u0301n\u0303ez|¡Núñez!|#VotaNúñez", "Núñezes"),
        ("Walesko", "Wałęsko|WALÉSKO", "Walesk"),
        ("Støvring", "Stovring|STØVRING|Stoevring", "Stvring"),
        ("Weißler", "WEISSLER|weißler", "Weisler"),
        ("Işıkdar", "IŞIKDAR|isikdar|İşikdar'ın", "Işık"),
        ("Καρβέλης", "ΚΑΡΒΕΛΗΣ|καρβελης;", "Καρβέ"),
        ("Семёнский", "СЕМЕНСКИЙ|за #Семёнский2030|Семе\u0308нскии\u0306", "несеменский"),
        ("أبرهوم", "ابرهوم،|أَبْرهُوم؟|ابـرهوم|لأبرهوم|#مع_أبرهوم", "أبرهومي"),
        ("धनवीर", "धनवीर।|#धनवीर", "धनवीरा"),
        ("賴清德", "我支持賴清德當選", "清德"),
        ("varnell", "𝐕𝐚𝐫𝐧𝐞𝐥𝐥|Ｖａｒｎｅｌｌ|ᴠᴀʀɴᴇʟʟ|«Varnell»|Varnell™|Varnellâ€™s|我支持Varnell當選", "varnellé"),
        ("O'Dunne", "O’Dunne|ODunne|O Dunne|#ODunne", "Dunne"),
        ("ODunne", "O’Dunne|O'Dunne", "Dunne"),
        ("J.D. Varn", "JD Varn|J. D. Varn", "JD"),
        ("JD Varn", "J.D. Varn|J. D. Varn", "J.D."),
        ("SAD", "SAD wins|S.A.D.|#SAD2030|#VoteSAD|@SAD", "sad|Sad day|#sad|#CRUSADE|@sad"),
        ("PDI-P", "PDIP|PDI-P", "pdip"),
        ("Borzewsk*", "Borzewskiego|#borzewskim|BORZEWSKA", "Borzew|Zaborzewski"),
        ("*varnell", "provarnell", "varnells"),
        ("Ann* Borzewsk*", "Annie Borzewskiej", "Annie"),
        ("@oduya", "RT @a: @oduya lies|RT if you like @oduya", "RT @oduya: yes|RT @a: RT @Oduya yes"),
        ("oduya", "RT @oduya: Oduya wins|Oduya: yes|ART oduya: yes", "RT oduya: yes|RT @oduya.social: yes"),
    ],
)
def test_what_an_alias_matches(alias, naming, not_naming):
    check(election_of({"One": [alias]}), "One", naming, not_naming)


@pytest.mark.parametrize(
    ("name", "naming", "not_naming"),
    [
        ("Ina Varnell", "varnell|#Varnell2030|@inavarnell|@Ina_Varnell", "Ina"),
        ("Dr. Ina M. Varnell, Jr.", "Varnell|@InaVarnell", "Jr|M|Dr"),
        ("Tom John Oduya III", "Oduya", "John|III"),
        ("Varnell, Ina", "Varnell", "Ina"),
        ("Ina Le Bec", "Le Bec|#LeBec", "bec|le"),
        ("Tom van der Hallen", "Van der Hallen|Hallen", "van|hallen"),
        ("Ben Oduya", "Oduya", "Ben"),
        ("Ana Gómez Tirado", "Gomez Tirado|Gómez|Tirado", "Ana"),
        ("Ina Belan-Roux", "Belan Roux", "Roux"),
        ("Gong Mi-ran", "Gong", "ran"),
        ("VARGA Bence", "Varga", "Bence"),
        ("Ina May", "May wins", "it may win"),
        ("INA VARNELL", "Varnell", "Ina"),
        ("VARNELL", "varnell", "Varn"),
        ("SAD", "SAD", "sad"),
        ("Green Party", "green party", "party|green"),
        ("Die Mitte", "die Mitte", "die|Mitte"),
        ("Forward UK", "Forward UK", "UK"),
        ("Harvest Party", "Vote Harvest|#Harvest2030", "a good harvest"),
        ("Agrarian Party of Norland", "Agrarian|the Agrarians", "Norland|agrarian"),
        ("Democratic Party", "the Democrats", "democratic"),
        ("Partido Agrario Unido", "el PAU", "pau|Unido"),
        ("Allianz für Heimat", "die AfH", "Heimat"),
        ("Ład i Praca", "ŁiP", "praca"),
        ("Harvest Front (HVF)", "HVF|Harvest Front", "Front"),
        ("ABU/CDV", "die ABU|CDV", "abu"),
        ('Ferdo "Bongo" Varnell Jr.', "Bongo|Varnell", "bongo"),
        ("Luiz Amaro Tuca da Serra", "Tuca", "Amaro"),
        ("Варнелов Иван Петрович", "Варнелов|за Варнелова|Иван Варнелов", "Петрович|Олег Петрович"),
        ("石丘 茂", "石丘首相", "茂木"),
        ("Jan Borzewski", "Borzewskiego|z borzewskim|#Borzewskiemu", "Borzewska|Borzewo"),
        ("Олег Борзевський", "за Борзевського", "Борзевська"),
        ("Νίκος Καρβέλης", "τον Καρβέλη", "Καρβ"),
        ("Option B", "option b", "b"),
    ],
)
def test_what_a_name_alone_matches(name, naming, not_naming):
    check(election_of({name: []}), name, naming, not_naming)


@pytest.mark.parametrize(
    ("name", "settings", "naming", "not_naming"),
    [
        ("Ina Varnell", ["@ina"], "Ina Varnell|Varnell|@ina", "ina"),
        ("A", ["Ina Varnell", "Sleepy Ina"], "Varnell", "Ina|a"),
        ("Varnell", ["ina varnell", "sleepy ina"], "Varnell", "Ina"),
        ("Varnell", ["@InaVarnell"], "Varnell", "Ina"),
        ("Leave", ["vote leave"], "Vote Leave", "leave"),
        ("Ina Varnell", {"exact": True}, "Ina Varnell", "Varnell"),
    ],
)
def test_a_full_name_beside_aliases(name, settings, naming, not_naming):
    check(election_of({name: settings}), name, naming, not_naming)


@pytest.mark.parametrize(
    ("country", "name", "form"),
    [("PL", "Jan Wilda", "Wildzie"), ("DE", "Ina Varnell", "Varnells"), ("FI", "Ina Varnonen", "Varnosen")],
)
def test_the_country_says_how_a_name_is_inflected(country, name, form):
    assert names(election_of({name: []}, country=country), form) == [name]
    assert names(election_of({name: []}, country="US"), form) == []
    assert names(election_of({name: {"exact": True}}, country=country), form) == []


def test_an_inflection_is_never_a_rivals_name():
    assert names(election_of({"Иван Варнелов": [], "Анна Варнелова": []}), "Варнелова") == ["Анна Варнелова"]


def test_a_shared_surname_names_neither():
    election = election_of({"Ina Varnell": [], "Tom Varnell": []})
    assert [names(election, text) for text in ("Varnell", "Tom Varnell")] == [[], ["Tom Varnell"]]
    assert [election.candidate_called(cell) for cell in ("Varnell", "VARNELL, Ina M.")] == [None, "Ina Varnell"]


def test_among_parties_no_word_is_a_surname():
    election = election_of({"Harvest Party": [], "SAD": [], "Bright Harbour": []})
    assert names(election, "the harbour") == []
    assert election.candidate_called("sad") == "SAD"


def test_the_country_says_which_name_people_go_by():
    assert names(election_of({"Wira Santosa": []}, country="Indonesia"), "wira") == ["Wira Santosa"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=12).filter(lambda text: text[0].isalpha() and "*" not in text and "," not in text))
def test_any_name_is_found_in_a_post_however_it_is_composed(name):
    election = election_of({"One": [name]})
    posts = [f"for {unicodedata.normalize(form, name)} now" for form in ("NFC", "NFD")]
    assert election.named_in(pa.array(posts)).all()


def test_the_manuals_table_of_aliases_is_true():
    page = (ROOT / "docs/reference/elections.md").read_text(encoding="utf-8").split("## Aliases")[1].split("\n## ")[0]
    rows = [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:4]] for line in re.findall(r"\| `.*", page)]
    assert rows
    for (alias,), naming, not_naming in rows:
        election = election_of({"One": {"aliases": [alias.strip('"')], "exact": True}})
        check(election, "One", "|".join(naming), "|".join(not_naming))
