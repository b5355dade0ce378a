import io
import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import tiny
from helpers import write
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError
from elecbert.models.folder import weights_digest
from elecbert.training.publishing.card_edits import NOTES, Card
from elecbert.training.recipes.loading import load_recipe

# As 0.3.0 wrote it, from synthetic posts that the made-up Ada Quill and bo@example.org had labelled.
RELEASED = Path(__file__).parent / "released-model"
CARD = Path("model/README.md")
CODERS = ("Ada Quill", "bo@example.org", "llm:/home/ada/tiny.gguf")


def train(count=90, out="model", **settings):
    rows = [row | {"label_source": CODERS[at % 3]} for at, row in enumerate(tiny.posts(count))]
    return elecbert.train(rows, out, config="linear", overwrite=True, **settings)


def edited(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def assert_names_nobody(files):
    for private in (b"Quill", b"example.org", b"/home/ada", str(Path.cwd()).encode()):
        assert not [name for name, content in files.items() if private in content]


def test_a_card_has_what_the_hub_shows_and_only_its_own_familys_settings():
    trained = train()
    card = ModelCard.load(CARD)
    assert (card.data.license, card.data.language) == ("unknown", ["en"])
    scores = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert scores == pytest.approx({"accuracy": trained.best["accuracy"], "f1": trained.best["macro_f1"]}, abs=1e-4)
    assert "character_ngrams: 5" in card.text
    for text in (card.text, Path("model/recipe.yaml").read_text()):
        assert not [word for word in ("bert-base", "learning_rate", "epochs") if word in text]
    assert load_recipe("model/recipe.yaml") == load_recipe("linear")


def test_a_card_gives_the_data_provenance_languages_and_each_classs_scores():
    trained = train(where="label_source!=Ada Quill", seed=7)
    text = ModelCard.load(CARD).text
    assert f"Of those, {trained.train_label_sources[CODERS[2]]} are model-labelled." in text
    assert "Training read 90 rows, and left out: not matching the filter (30)." in text
    assert f"- Base model: none.\n- Seed: 7.\n- Trained with elecbert {version('elecbert')}." in text
    assert "## Languages\n\nThe languages of its training posts are: en." in text
    for name, one in trained.best["per_class"].items():
        assert f"| {name} | {one['precision']:.3f} | {one['recall']:.3f} | {one['f1']:.3f} | {one['n']} |" in text
    assert "under 30 held-out posts, so their scores say little: negative, neutral, positive." in text
    assert_names_nobody({"card": CARD.read_bytes()})


def test_the_license_is_the_base_models_and_the_language_is_the_posts(encoder):
    shutil.copytree(encoder, "base")
    write("base/README.md", "---\nlicense: cc-by-nc-4.0\n---\nA base model")
    posts = [
        {"text": f"saya tidak akan memilih calon presiden yang {word} itu karena dia {other}", "label": label}
        for word, label in (("jujur", "positive"), ("buruk", "negative"))
        for other in ("muda", "tua", "kaya", "baru", "pintar")
    ]
    elecbert.train(posts, "model", model="base", max_steps=1, rebalance="none")
    assert (ModelCard.load(CARD).data.license, ModelCard.load(CARD).data.language) == ("cc-by-nc-4.0", ["id"])
    assert f"Base model: `base`, at weights {weights_digest('base')}." in CARD.read_text()


def test_edits_outlive_the_model_and_the_numbers_are_the_new_ones():
    train(90)
    edits = [
        ("license: unknown", "license: mit"),
        ("# Election posts: negative, neutral, positive", "# Our model"),
        ("## Limits", "## Thanks\n\nTo the café.\n\n## Limits"),
        ("- People who post are not a sample of voters. Do not use it to profile individuals.\n", ""),
        ("It learned from 81 posts", "It learned from 81 carefully chosen posts"),
    ]
    CARD.write_text(edited(CARD.read_text(), *edits) + "\nCite us.\n", encoding="utf-8-sig", newline="\r\n")
    for count in (150, 200):
        rows = sum(train(count).train_rows.values())
        card, _, notes = CARD.read_text().partition(NOTES)
        assert all(part in card for part in ("license: mit", "# Our model", "To the café.\n\n## Limits", "Cite us."))
        assert f"It learned from {rows} posts" in card
        assert not [part for part in ("# Election posts", "People who post", "81 carefully") if part in card]
        assert notes.count("81 carefully chosen posts") == 1


@given(st.data())
def test_no_line_that_a_person_adds_is_lost_or_doubled(data):
    def generated():
        values = data.draw(st.lists(st.integers(0, 2), min_size=1, max_size=6))
        return Card.generated({"tags": ["ours"]}, "\n\n".join(f"line {at}: {n}" for at, n in enumerate(values)))

    card, added = generated(), [f"mine {n}" for n in range(data.draw(st.integers(0, 4)))]
    for line in added:
        at = data.draw(st.integers(0, len(card.lines)))
        card.lines[at : at + data.draw(st.booleans()) * (at < len(card.lines) and card.lines[at] not in added)] = [line]
    for _ in range(2):
        new = generated()
        card = new.with_edits_of(Card.parse(bytes(card)))
        assert [card.lines.count(line) for line in added] == [1] * len(added)
        assert {line for line in card.lines if line.startswith("line")} <= set(new.lines)


def test_an_unedited_card_from_the_release_is_simply_replaced():
    train(out="fresh")
    shutil.copytree(RELEASED, "model")
    train()
    assert CARD.read_text() == Path("fresh/README.md").read_text()


def test_a_card_from_the_release_keeps_its_edits_and_publishes_no_coder(hub):
    shutil.copytree(RELEASED, "model")
    edits = [("library_name", "license: mit\nlibrary_name"), ("## Limits", "Checked by our desk.\n\n## Limits")]
    CARD.write_text(edited(CARD.read_text(), *edits))
    hub.repos["models/ada/votes"] = {"private": True, "files": {"README.md": CARD.read_bytes() + b"\nOn the Hub."}}
    elecbert.publish("model", "ada/votes")
    files = hub.repos["models/ada/votes"]["files"]
    assert_names_nobody(files)
    assert [files["README.md"].count(part) for part in (b"license: mit", b"our desk", b"On the Hub", b"## Scores")] == [
        1
    ] * 4

    train(150)
    assert [CARD.read_text().count(part) for part in ("license: mit", "our desk", "81 posts")] == [1, 1, 0]


def test_publishing_keeps_edits_from_the_hub_and_from_another_folder(hub):
    def publish(folder):
        elecbert.publish(folder, "ada/votes")
        return hub.repos["models/ada/votes"]["files"]["README.md"].decode()

    train()
    CARD.write_text(edited(CARD.read_text(), ("## Limits", "Made by our dsek.\n\n## Limits")))
    on_hub = edited(publish("model"), ("license: unknown", "license: mit"), ("## Data", "See our paper.\n\n## Data"))
    hub.repos["models/ada/votes"]["files"]["README.md"] = on_hub.encode()
    CARD.write_text(edited(CARD.read_text(), ("dsek", "desk")))
    train(150, "next")
    for folder in ("model", "model", "next"):
        card = publish(folder)
        assert [card.count(part) for part in ("license: mit", "our paper", "our desk", "dsek")] == [1, 1, 1, 0]
    assert "81 posts" not in card


def test_nothing_that_goes_up_names_a_coder_or_a_path(hub):
    train(prepare="slang", lexicon=write("words.csv", "slang,meaning\ngr8,great\n").resolve())
    elecbert.publish("model", "ada/votes")
    assert_names_nobody(hub.repos["models/ada/votes"]["files"])

    rows = [{"id": str(at), "text": "hi", "label": "neutral", "label_source": who} for at, who in enumerate(CODERS)]
    elecbert.publish(rows, "ada/labels", dataset=True)
    files = hub.repos["datasets/ada/labels"]["files"]
    assert_names_nobody(files)
    sources = pq.read_table(io.BytesIO(files["labels.parquet"]))["label_source"].to_pylist()
    assert sources == ["given", "given", "llm:tiny.gguf"]


@pytest.mark.parametrize("prepare", ["none", "tags,lower,tokens", "symbols"])
def test_a_networks_vocabulary_leads_to_nobody(hub, prepare):
    contacts = " (@quillada) &#64;bobrown ann.lee@postbox.org t.me/cydoe https://x.com/deeday 555-867-5309"
    rows = [row | {"text": row["text"] + contacts} for row in tiny.posts(40)]
    elecbert.train(rows, "model", family="cnn", prepare=prepare, rebalance="none", max_steps=1)
    tokenizer = json.loads(Path("model/tokenizer.json").read_text())
    words = " ".join(tokenizer["model"]["vocab"])
    assert "honest" in words
    assert not [part for part in ("quill", "brown", "lee", "postbox", "cydoe", "deeday", "5309") if part in words]
    elecbert.publish("model", "ada/clean")

    tokenizer["model"]["vocab"]["@quillada"] = 999  # as in a model from the release
    write("model/tokenizer.json", json.dumps(tokenizer))
    with pytest.raises(ElecbertError, match="Train the model again"):
        elecbert.publish("model", "ada/old")


@pytest.mark.parametrize(("name", "steps"), [("stance", 300), ("sentiment", 500)])
def test_a_recipes_short_run_is_only_for_a_cpu_and_yields_to_flags(name, steps):
    assert (load_recipe(name).step_limit("cpu"), load_recipe(name).step_limit("cuda")) == (steps, None)
    assert load_recipe(**load_recipe(name).model_dump()).step_limit("cpu") == steps
    assert load_recipe(name, epochs=3).step_limit("cpu") is None
    assert load_recipe(name, max_steps=900).step_limit("cpu") == 900


def test_epochs_are_trained_in_full_when_they_are_asked_for(encoder):
    config = write("short.yaml", "cpu_max_steps: 1\nepochs: 2\nrebalance: none\nbatch_size: 8")
    short = elecbert.train(tiny.posts(40), "short", config=config, model=encoder)
    whole = elecbert.train(tiny.posts(40), "whole", config=config, model=encoder, epochs=2)
    assert (short.epochs[-1]["epoch"], whole.epochs[-1]["epoch"]) == (0.25, 2)
