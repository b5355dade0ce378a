import re
from pathlib import Path

import pytest
from helpers import ELECTION, write, write_csv

import elecbert
from elecbert import ElecbertError

POSTS = [
    {"id": f"p{n}", "author": f"voter{n}", "text": f"smith is {'great' if n % 3 else 'awful'} {n}"} for n in range(300)
]
POSTS += [{"id": "p300", "author": "voter300", "text": "jones is great"}]
GOLD = [
    {"id": f"p{n}", "target": "Smith", "label": "positive" if n % 4 else "negative", "label_source": "llm:big"}
    for n in range(100)
]
PEOPLES = re.compile("people(&#39;|')s labels|people (gave|labelled)|coders", re.IGNORECASE)


def test_a_models_labels_count_only_when_declared(cli):
    elecbert.label(POSTS, "labelled.csv", election=ELECTION)
    write("e.yaml", str(ELECTION))
    arguments = ["voteshare", "labelled.csv", "--election", "e.yaml", "--gold", write_csv("gold.csv", GOLD)]
    refused = cli(*arguments)
    assert refused.status == 2
    assert "--gold-model" in refused.err

    declared = [*arguments, "--gold-model", "llm:/srv/models/big.gguf"]
    share, text = cli(*declared, "--json").json(), cli(*declared).out
    assert (share["gold"]["provenance"], share["gold"]["models"]) == ("model-labelled", ["llm:big.gguf"])
    assert share["shares"]["Smith"] == pytest.approx(75, abs=1)
    assert "corrected by 100 model-labelled gold labels" in text
    assert not PEOPLES.search(text)
    with pytest.raises(ElecbertError, match="names the model"):
        elecbert.voteshare("labelled.csv", ELECTION, gold_model="big")


def test_a_study_keeps_the_declaration_with_the_labels():
    theirs = [row | {"label_source": ""} for row in GOLD]
    elecbert.run(POSTS, ELECTION, "out", quick=True, labeler="vader", gold=theirs)
    elecbert.run("out", quick=True, gold_model="big")
    assert elecbert.voteshare("out").gold.provenance == "model-labelled"
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "corrected by model-labelled gold labels" in page
    assert not PEOPLES.search(page)

    assert elecbert.voteshare("out", gold=theirs).gold.provenance == "people's"
    mixed = [row | {"gold_model": "big" * (at < 50)} for at, row in enumerate(theirs)]
    assert elecbert.voteshare("out", gold=mixed).gold.provenance == "partly model-labelled"
