import shutil

import pytest
from helpers import ELECTION

import elecbert
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS, LARGE, downloads, writing_of
from elecbert.models.zero_shot.hypotheses import calibration_of

ENGLISH, SPANISH = "smith is on the road and it is great", "smith es el peor presidente de la historia de nuestro país"
RUSSIAN = "@AnnSmith это худший президент в истории"


@pytest.mark.parametrize(
    ("text", "writing"),
    [
        (ENGLISH, "English"),
        ("Smith 2031!!! 🎉", "English"),
        ("𝐓𝐡𝐢𝐬 𝐢𝐬 𝐭𝐡𝐞 𝐨𝐧𝐞 this is the one", "English"),
        (SPANISH, "Latin script"),
        ("ông ấy là tổng thống tốt nhất của đất nước chúng ta", "Latin script"),
        (RUSSIAN, "other script"),
        ("Smith 最高です https://example.com/a-long-link", "other script"),
    ],
)
def test_a_post_goes_to_a_model_that_can_read_it(text, writing):
    assert writing_of(text) == writing


def test_every_post_is_classified_and_says_by_which_models(entailment, monkeypatch):
    first, second = str(entailment), str(shutil.copytree(entailment, "second"))
    monkeypatch.setitem(
        DEFAULT_MODELS,
        "stance",
        dict(zip(DEFAULT_MODELS["stance"], [(first,), (first, second), (second,)], strict=True)),
    )
    labelled = elecbert.label([ENGLISH, SPANISH, RUSSIAN], labeler="zero-shot", election=ELECTION)
    names = [f"zero-shot:{name}" for name in (entailment.name, f"{entailment.name}+second", "second")]
    assert (labelled.left_out, labelled.table["label_source"].to_pylist()) == ({}, names)
    predicted = elecbert.predict([ENGLISH, SPANISH, RUSSIAN], "zero-shot", election=ELECTION)
    assert [source.split("@")[0] for source in predicted.table["prediction_source"].to_pylist()] == names


def test_a_calibration_is_for_one_model_and_its_absence_is_said(entailment, capsys):
    def p_favor(model):
        return elecbert.predict([ENGLISH], f"zero-shot:{model}", election=ELECTION).table["p_favor"][0].as_py()

    own = p_favor(entailment)
    assert "There is no calibration" in capsys.readouterr().err
    assert p_favor(shutil.copytree(entailment, LARGE.split("/")[1])) != pytest.approx(own)
    assert "calibration" not in capsys.readouterr().err


def test_each_default_for_a_share_has_a_calibration():
    for task, questions in (("stance", ["stance"]), ("sentiment", ["sentiment", "sentiment toward"])):
        for models in DEFAULT_MODELS[task].values():
            assert all(len(calibration_of(models, question).scales) == len(models) for question in questions)


def test_english_posts_need_one_download():
    assert [(one.name, one.is_cached) for one in downloads("stance", ["en", "und"])] == [(LARGE, False)]
    assert len(downloads("stance", ["en", "tl"])) == 2
