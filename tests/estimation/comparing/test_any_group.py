import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import elecbert
from elecbert.estimation.gold.sampling import draw_sample
from elecbert.estimation.inputs.categories import CategoryReader

ELECTION = {"date": "2031-05-11", "candidates": {"Ames": [], "Boyd": []}, "events": {"The debate": "2031-04-15"}}
N = np.arange(400)
TOPICS = {"economy": ["jobs", "tax*"], "borders": "ICE, asylum seekers", "space": ["rockets"]}
POSTS = pd.DataFrame(
    {
        "text": [f"Ames on {('#JobsReport', 'TAXES and ICE', 'ice cream', 'nothing')[n % 4]}, {n}" for n in N],
        "label": np.where((np.where(N < 200, 140, 80) > N % 200), "positive", "negative"),
        "author": [f"Quillfeather{n}" for n in N],
        "created_at": np.where(N % 2, "2031-03-31", "2031-04-20"),
        "Platform": np.where(N < 200, "forum", np.where(N % 10, "video", " Video")),
        "user_verified": N % 2 == 0,
        "is_reply": N % 5 == 0,
        "Followers Count": [f"{10 * n:,}" if n else "" for n in N],
        "wave": np.where(N < 390, 1, 2),
        "reply_to": [f"Inkhorn{n % 3}" for n in N],
    }
)
POSTS.loc[399, "text"] = "Boyd, at last"


def share_of(posts=POSTS, **options):
    return elecbert.voteshare(posts, ELECTION, **options)


def test_a_column_as_people_type_it_and_the_difference_between_its_groups():
    share = share_of(by="platform")
    assert {name: group.shares["Ames"] for name, group in share.groups.items()} == pytest.approx(
        {"forum": 70, "video": 40.5}
    )
    (pair,) = share.differences
    assert (pair.group, pair.other, pair.difference["Ames"].points) == ("video", "forum", pytest.approx(-29.5))
    assert pair.difference["Ames"].interval == pytest.approx([-38.3, -19.9], abs=0.1)


def test_numbers_months_crossings_and_values_in_common():
    share = share_of(by=["followers_count", "Month", "platform, verified"])
    assert list(share.groups)[:6] == [
        *("up to 1,000", "over 1,000 to 2,000", "over 2,000 to 3,000", "over 3,000", "2031-03", "2031-04")
    ]
    assert (share.groups["forum / true"].posts, share.flawed["no followers_count"]) == (100, 1)
    assert list(share_of(by=["verified", "is_reply"]).groups)[::3] == ["verified=false", "is_reply=true"]
    nested = POSTS.assign(user=[json.dumps({"tier": "ab"[n % 2]}) for n in N])
    assert list(share_of(nested, by="user.tier").groups) == ["a", "b"]


@pytest.mark.parametrize("last", ["3.990", "4K", "3.000+"])
def test_the_whole_column_settles_what_a_point_means(last):
    reader = CategoryReader("followers")
    batches = [[f"{10 * n:,}".replace(",", ".") for n in N[:-1]], [last]]
    places = [reader.read(pa.table({"Followers Count": one}), np.arange(len(one))) for one in batches]
    groups = reader.finish(np.concatenate(places))
    assert groups.names[groups.code[-1]] == "over 2,990"


def test_an_error_or_a_word_among_numbers_is_no_value():
    share = share_of(POSTS.assign(likes=[{0: "#DIV/0!", 1: "hidden", 2: "inf"}.get(n, str(n)) for n in N]), by="likes")
    assert (next(iter(share.groups)), len(share.groups), share.flawed["no likes"]) == ("up to 102", 4, 3)


def test_a_topic_that_is_one_viral_text_has_no_clear_stance():
    many = np.arange(2000)
    texts = [f"Ames on {('jobs', 'asylum seekers')[n % 2] if n < 200 else 'nothing'}" for n in many]
    texts = [text if n < 200 and not n % 2 else f"{text}, {n}" for n, text in enumerate(texts)]
    posts = pd.DataFrame({"text": [*texts[:-1], "Boyd"], "author": [f"Quillfeather{n}" for n in many]})
    groups = share_of(posts.assign(prediction="positive", prediction_source="vader"), topics=TOPICS).groups
    viral, varied = (groups[name].stance["Ames"] for name in ("economy", "borders"))
    assert (viral.posts, viral.favourable) == (varied.posts, varied.favourable) == (100, 100)
    assert viral.interval[0] < 50 < varied.interval[0]
    assert (groups["economy"].too_close_to_call, groups["borders"].too_close_to_call) == (True, False)
    by_people = share_of(posts.assign(label="positive"), topics=TOPICS).groups["economy"]
    assert by_people.stance["Ames"].interval[0] > 95


def test_the_order_of_the_posts_does_not_move_a_difference():
    texts = [f"Ames and Boyd, {n % 3 if n < 200 else n}" for n in N]
    posts = POSTS.rename(columns={"label": "prediction"}).assign(text=texts)
    one, other = (share_of(some, by="platform").differences[0] for some in (posts, posts[::-1]))
    assert one.difference["Ames"].interval == pytest.approx(other.difference["Ames"].interval, abs=1e-9)


def test_terms_written_as_a_search():
    assert share_of(topics={"economy": ["jobs OR tax*"], "borders": ["ICE|asylum"]}).groups["economy"].posts == 200
    for term in ("wom?n", "tax(es)", r"\bjobs", "jobs AND wages"):
        with pytest.raises(elecbert.ElecbertError, match="pattern or a query"):
            share_of(topics={"economy": ["jobs", term]})


def test_a_thin_group_says_so():
    share = share_of(by="wave")
    (line,) = (line.split() for line in str(share).splitlines() if line.startswith("2 "))
    assert line == ["2", "-", "-", "10", "too", "thin"]
    assert not share.differences


@pytest.mark.parametrize(
    ("by", "problem"),
    [("platfrom", "no column 'platfrom'.*Platform"), ("text", "too many"), ("a,b,c", "two to cross"), (3, "not 3")],
)
def test_what_cannot_be_grouped_by(by, problem):
    with pytest.raises(elecbert.ElecbertError, match=problem):
        share_of(pd.concat([POSTS, POSTS.assign(text=POSTS["text"] + "!")], ignore_index=True), by=by)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", json.dumps(TOPICS)),
        ("t.yaml", "topics:\n  economy: jobs, tax*\n  borders: {terms: [ICE]}\n  space: [rockets]"),
        ("t.csv", "topic,keyword 1,keyword 2,hashtags\neconomy,jobs,,tax*\nborders,,ICE,\nspace,rockets,,\n"),
        ("t.csv", "Issue;Keywords\neconomy;jobs\n;tax*\nborders;ICE, asylum seekers\nspace;rockets\n"),
    ],
)
def test_topics_give_volume_and_stance(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    share = share_of(topics=tmp_path / name)
    assert {name: group.posts for name, group in share.groups.items()} == {"economy": 200, "borders": 100}
    ames, boyd = share.groups["borders"].stance.values()
    assert (ames.posts, ames.volume, ames.favourable) == pytest.approx((100, 100 * 100 / 399, 55))
    assert ames.interval == pytest.approx([45.2, 64.4], abs=0.1)
    assert (boyd.posts, boyd.favourable) == (0, None)
    assert share.unmatched == {"Topics of no post that counts": ["space"]}


@pytest.mark.parametrize("terms", [" jobs, #tax, wages", "\n  - jobs\n  - #tax"])
def test_a_hashtag_that_yaml_takes_for_a_comment_is_not_lost(tmp_path, terms):
    (tmp_path / "t.yaml").write_text(f"economy:{terms}")
    with pytest.raises(elecbert.ElecbertError, match="Quote hashtags"):
        share_of(topics=tmp_path / "t.yaml")


def test_gold_labels_correct_groups_topics_and_their_differences():
    wrong = POSTS.drop(columns="label").assign(id=N, prediction="positive")
    gold = draw_sample(wrong, election=ELECTION, by="platform", topics=TOPICS)
    gold = gold.to_frame().assign(label=lambda rows: POSTS["label"][rows["id"].astype(int)].to_numpy())
    share = share_of(wrong, gold=gold, by="platform", topics=TOPICS)
    assert share.differences[0].difference["Ames"].points == pytest.approx(-29.5, abs=6)
    assert share.groups["economy"].stance["Ames"].favourable == pytest.approx(55, abs=5)


def test_a_study_keeps_them_and_its_report_names_nobody(tmp_path):
    (topics := tmp_path / "topics.json").write_text(json.dumps(TOPICS))
    study, by = tmp_path / "study", ["platform", "wave", "author", "reply_to,month"]
    posts = POSTS.replace({"Boyd, at last": "Boyd or Ames"})
    elecbert.run(posts, ELECTION, study, quick=True, labeler="vader", by=by, topics=topics, compare="The debate")
    topics.unlink()
    share = elecbert.voteshare(study)
    assert {"forum", "economy"} <= share.groups.keys()
    assert share.comparison.event == "The debate"
    archived = elecbert.voteshare(elecbert.export(study, tmp_path / "study.zip"), by="PLATFORM")
    assert archived.groups["economy"].shares == pytest.approx(share.groups["economy"].shares)
    assert sorted(one.posts for one in archived.groups.values() if one.by == "PLATFORM") == [200, 201]
    written = "".join(path.read_text() for path in [study / "report.html", *study.glob("report-figures/*.[cs]*")])
    for shown in ("“forum” minus “video”", "Stance by topic", "same authors changing", "1, The debate (15 Apr 2031)"):
        assert shown in written
    assert "Rows read: 400" in written
    assert "Quillfeather" not in written
    assert "Inkhorn" not in written
    assert pd.read_csv(study / "report-figures" / "groups-2.csv")["share"].isna().tolist() == [False] * 2 + [True] * 2


def test_inspect_suggests_topics_that_can_be_used_as_they_are():
    words = [a + b for a in "bcdfghjklm" for b in ("arp", "olt", "unk", "isk", "eft")]
    texts = [
        f"Ames {words[n % 50]} {words[n // 50]} " + ("the carbon levy", "#FerryFares", "")[min(n % 9, 2)] for n in N
    ]
    posts = POSTS.assign(text=["Boyd #VoteAmes " + text for text in texts])
    topics = elecbert.inspect(posts, ELECTION).suggested_topics
    assert topics == {"carbon levy": ["carbon levy"], "FerryFares": ["#FerryFares"]}
    assert list(share_of(posts, topics=topics).groups) == list(topics)
    assert "taxes" in share_of(topics="english").groups
