import pyarrow as pa
import pytest

from elecbert import ElecbertError
from elecbert.election.definition import Election
from elecbert.election.suggestions import Vocabulary, check_named, suggested_aliases


def election_of(candidates):
    return Election.load({"date": "2030-01-01", "candidates": candidates})


def test_a_misspelt_name_gets_the_nearest_frequent_word():
    election = election_of({"Varnnel": [], "Oduya": [], "Quist": []})
    texts = ["Varnell is fine", "VARNELL again", "Varnell yes", "a Varnnal typo is nearer"] + 40 * ["Varnell"]
    with pytest.raises(ElecbertError) as refusal:
        check_named(election, {"Varnnel": 0, "Oduya": 1, "Quist": 0}, pa.chunked_array([texts]))
    message = str(refusal.value)
    assert "No post names Varnnel; did you mean Varnell? No post names Quist." in message


def test_suggestions_are_near_the_name_and_work_as_they_are():
    good = ["Inara wins", "go @realInaraVarnell", "#varnelltrain", "Varnel wins"]
    bad = ["@EricVarnell", "#varnelloduyadebate", "President Varnell on taxes", "varnish", "RT @TeamVarnell: hi"]
    election = election_of({"Inara Varnell": [], "Oduya": []})
    found = suggested_aliases(election, Vocabulary(good + bad))
    assert {name: set(aliases) for name, aliases in found.items()} == {
        "Inara Varnell": {"Inara", "@realInaraVarnell", "#varnelltrain", "Varnel"},
        "Oduya": set(),
    }
    assert election_of({"Inara Varnell": list(found["Inara Varnell"])}).named_in(pa.array(good)).all()


def test_an_inflected_name_gets_a_stem():
    texts = ["Borzewska wygra", "Borzewskiemu", "z Borzewskimi", "Borzewskich"]
    assert suggested_aliases(election_of({"Borzewska": []}), Vocabulary(texts)) == {"Borzewska": {"Borzewsk*": 3}}


def test_a_name_that_the_posts_put_first_is_suggested():
    texts = 4 * ["Zelphine Oduya speaks", "Senator Oduya speaks"] + ["Zelphine speaks", "the Senator speaks"]
    assert suggested_aliases(election_of({"Oduya": []}), Vocabulary(texts)) == {"Oduya": {"Zelphine": 1}}
