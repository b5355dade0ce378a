import tiny

import elecbert


def test_results_have_a_frame_and_a_notebook_view_in_which_names_stay_text(hub):
    rows = [row | {"label_source": "<b>Ann</b>"} for row in tiny.posts(100)]
    trained = elecbert.train(rows, "a&b", config="linear")
    evaluation = elecbert.evaluate(rows, ["a&b", "vader"])
    assert trained.to_frame().loc["linear", "macro_f1"] == trained.best["macro_f1"]
    frame = evaluation.to_frame()
    assert frame.index.tolist() == ["a&b", "vader", f"always {evaluation.majority['class']}"]
    assert frame.loc["a&b", "accuracy_low"] <= frame.loc["a&b", "accuracy"] == evaluation.accuracy
    for html in (trained._repr_html_(), evaluation._repr_html_()):
        assert ("a&amp;b" in html, "&lt;b&gt;Ann" in html, "<b>" in html, "<table" in html) == (True, True, False, True)

    published = elecbert.publish("a&b", "ada/votes")
    assert published.to_frame()["file"].tolist() == published.files
    assert f'href="{published.url}"' in published._repr_html_()
