from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from helpers import ELECTION, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import elecbert
from elecbert import ElecbertError
from elecbert.data.classes import EMOTIONS
from elecbert.evaluation.multi_label_metrics import score_multi_label
from elecbert.models.networks.architectures import Network, NetworkConfig
from elecbert.training.neural.trainer import FineTuner

QUICK = {"config": "cnn", "prepare": "lower", "epochs": 4, "batch_size": 32, "learning_rate": 1e-2}
POSTS = tiny.marked_posts(300)


@pytest.mark.parametrize(
    ("family", "keras", "lstm_biases"),
    [
        ("cnn", 41_088 + 82_048 + 16_512 + 1_419, 0),
        ("bilstm", 10_368 + 6_272 + 363, 256),
        ("cnn-bilstm", 5_136 + 4_224 + 6_272 + 363, 256),
    ],
)
def test_the_networks_have_the_papers_layers_and_padding_never_reaches_a_score(family, keras, lstm_biases):
    network = Network(NetworkConfig(family, 50, num_labels=11)).eval()
    assert sum(weight.numel() for weight in network.parameters()) - 50 * 64 == keras + lstm_biases
    torch.nn.init.normal_(network.words.weight)
    ids, lengths = torch.randint(50, (6, 40)), torch.tensor([1, 4, 5, 6, 26, 40])
    together = network(ids, torch.arange(40) < lengths[:, None]).logits
    alone = [network(one[None, :n], torch.ones(1, n)).logits for one, n in zip(ids, lengths, strict=True)]
    torch.testing.assert_close(together, torch.cat(alone))


def test_candidates_are_labels_too_and_are_averaged_apart(cli):
    result = elecbert.train(POSTS, "model", election=ELECTION, **QUICK)
    assert result.classes == ["anger", "fear", "joy", "Smith", "Jones"]
    assert list(result.best["groups"]["emotions"]["per_class"]) == result.classes[:3]
    table = elecbert.predict(["smith great"], "model").table
    assert [table[name][0].as_py() for name in ("anger", "joy", "Smith", "Jones", "prediction")] == [
        0,
        1,
        1,
        0,
        "positive",
    ]
    gold = write_csv("gold.csv", POSTS)
    assert {"jaccard", "macro_auc", "hamming_loss"} <= set(cli("evaluate", gold, "--model", "model", "--json").json())
    assert "Hamming loss by threshold" in cli("evaluate", gold, "--model", "model").out


def test_only_training_rows_are_augmented_and_training_stops_when_validation_does(monkeypatch):
    noise = np.random.default_rng(0).integers(0, 2, 300)
    rows = [{"text": row["text"], "mine": mark} for row, mark in zip(POSTS, noise.tolist(), strict=True)]
    sizes, fit = [], FineTuner.fit
    monkeypatch.setattr(
        FineTuner, "fit", lambda t, c: sizes.extend([len(t.examples), len(t.eval_dataset)]) or fit(t, c)
    )
    result = elecbert.train(
        rows, "model", label_columns="mine", patience=2, **QUICK | {"epochs": 40, "batch_size": 128}
    )
    assert sizes == [3 * 240, 60]
    losses = [epoch["validation_loss"] for epoch in result.epochs]
    assert result.best["validation_loss"] == min(losses) == losses[-3]


def test_marks_as_people_type_them_give_the_same_model():
    words = {"anger": ("", "x"), "fear": ("FALSE", "TRUE"), "joy": ("0.0", "1.0")}
    typed = [{"Text": row["text"]} | {name.upper(): pair[row[name]] for name, pair in words.items()} for row in POSTS]
    typed.append({"Text": "not looked at yet", "ANGER": "", "FEAR": "", "JOY": ""})
    clean, other = (
        elecbert.train(rows, out, max_steps=2, **QUICK)
        for rows, out in ((POSTS, "a"), (write_csv("typed.csv", typed), "b"))
    )
    assert (other.best, other.left_out) == (clean.best, {"no label": 1})
    with pytest.raises(ElecbertError, match="'joy' should hold 0 and 1"):
        elecbert.train([*POSTS, POSTS[0] | {"joy": 2}], "c", **QUICK)
    with pytest.raises(ElecbertError, match="label_columns"):
        elecbert.train(tiny.posts(20), "c", **QUICK)


def test_a_teacher_labels_emotions_for_the_whole_pipe(chat):
    chat.reply = lambda prompt: "joy" if "great" in prompt or "love" in prompt else "anger"
    texts = [row["text"] for row in POSTS]
    result = elecbert.run(texts, ELECTION, "out", labeler="llm:tiny", endpoint=chat.url, limit=200, **QUICK)
    assert result.train.train_label_sources == {"llm:tiny": pytest.approx(160, abs=2)}
    assert result.train.best["per_class"]["joy"]["f1"] > 0.9
    assert sum(result.voteshare.shares.values()) == pytest.approx(100)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_the_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    marks = np.vstack([random.random((10, 3)) < 0.3, [[1, 1, 1], [0, 0, 0]]])
    probabilities, thresholds = random.random(marks.shape).round(1), random.random(3)
    ours, predicted = (
        score_multi_label(marks, probabilities, thresholds, ["joy", "fear", "Smith"]),
        probabilities >= thresholds,
    )
    assert [ours[key] for key in ("jaccard", "macro_f1", "micro_f1", "macro_auc", "hamming_loss")] == pytest.approx(
        [
            metrics.jaccard_score(marks, predicted, average="samples", zero_division=1),
            metrics.f1_score(marks, predicted, average="macro"),
            metrics.f1_score(marks, predicted, average="micro"),
            metrics.roc_auc_score(marks, probabilities),
            metrics.hamming_loss(marks, predicted),
        ]
    )


def test_a_candidates_mark_does_not_make_a_post_labelled():
    blank = dict.fromkeys(("anger", "fear", "joy"))
    rows = [row | {"Smith": 1} | (blank if n % 2 else {}) for n, row in enumerate(POSTS)]
    assert elecbert.train(rows, "model", election=ELECTION, max_steps=1, **QUICK).left_out == {"no label": 150}
    assert elecbert.evaluate(rows, "model").n == 150


def test_a_models_marks_are_never_taken_for_peoples_and_it_can_teach_another():
    elecbert.train(POSTS, "model", label_columns="Anger, JOY,joy", max_steps=1, **QUICK)
    table = elecbert.predict([row | {"emotion_source": "Ann"} for row in POSTS], "model").table
    assert {"anger", "joy", "original_joy", "prediction"} <= set(table.column_names)
    assert set(table["original_emotion_source"].to_pylist()) == {"Ann"}
    assert elecbert.evaluate(table, "model").label_sources == {"model:model": len(POSTS)}

    every = [dict.fromkeys(EMOTIONS, 0) | row for row in POSTS]
    elecbert.train(every, "teacher", max_steps=1, **QUICK)
    student = elecbert.train([row["text"] for row in POSTS], "student", labeler="teacher", max_steps=1, **QUICK)
    assert list(student.train_label_sources) == ["model:teacher"]


def test_a_column_of_ticks_alone_is_refused():
    with pytest.raises(ElecbertError, match="Put a 0"):
        elecbert.train([{"text": row["text"], "joy": "x" * row["joy"]} for row in POSTS], "model", **QUICK)


def test_a_word_of_one_post_and_its_retweets_stays_out_of_the_vocabulary():
    rare = [POSTS[0] | {"text": f"{start}my neighbour santoso"} for start in ("", "RT @a: ", "RT @b: ")]
    elecbert.train([*POSTS, *rare * 30], "model", max_steps=1, **QUICK)
    assert "santoso" not in Path("model/tokenizer.json").read_text()


def test_a_lone_label_is_scored_on_its_presence():
    scores = score_multi_label(np.array([[1], [1], [0], [0]]), np.array([[0.9], [0.1], [0.1], [0.1]]), [0.5], ["joy"])
    assert [scores[key] for key in ("macro_recall", "micro_f1", "jaccard")] == pytest.approx([0.5, 2 / 3, 0.75])
