import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from helpers import ELECTION, read, write, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.estimation.stats.agreement import krippendorff_alpha

# Smith has 70 %, but the classifier takes half of the praise for blame, and a bot praises Jones.
POSTS = [
    {
        "id": str(1_300_000_000_000_000_001 + n),
        "author": f"voter{n}" if n < 1000 else "bot",
        "region": "North" if n % 3 else "South",
        "text": f"=smith {n}" if n < 1000 else f"jones {n}",
        "prediction": "positive" if n < 350 or n >= 1000 else "negative",
    }
    for n in range(3000)
]
TRUTH = {row["id"]: "negative" if 700 <= n < 1000 else "positive" for n, row in enumerate(POSTS)}
ROWS = [(row["id"], "Smith", TRUTH[row["id"]]) for row in POSTS[:1000:10]]


def fill_in(path, out=None, rows=None, wrong_every=None):
    workbook = openpyxl.load_workbook(path)
    for n, (post_id, _, _, label, *_) in enumerate(list(workbook["posts"].iter_rows(min_row=2))[:rows]):
        label.value = "neutral" if wrong_every and not n % wrong_every else TRUTH[post_id.value]
    workbook.save(out or path)
    return out or path


def drawn(name="sample.xlsx", **options):
    return elecbert.sample(POSTS, name, election=ELECTION, **options).out


def test_the_workbook_has_a_drop_down_a_codebook_and_no_answers():
    workbook = openpyxl.load_workbook(drawn(n=200))
    header, *rows = workbook["posts"].iter_rows()
    assert [cell.value for cell in header] == [
        "id",
        "target",
        "text",
        "label",
        "inclusion_probability",
        "drawn_from",
        "seed",
        "copies",
    ]
    assert {(row[0].data_type, row[2].data_type, row[3].value) for row in rows} == {("s", "s", None)}
    (choices,) = workbook["posts"].data_validations.dataValidation
    assert (choices.formula1, str(choices.sqref)) == ('"negative,neutral,positive"', "D2:D201")
    assert any(cell.value.startswith("Label only the row's target.") for cell in workbook["codebook"]["B"])
    assert "Sarcasm" in [cell.value for cell in workbook["codebook"]["A"]]
    assert sum(row[1].value == "Jones" for row in rows) <= 1  # the bot has one vote
    assert max(row[4].value for row in rows) == pytest.approx(200 / 1001)


def test_a_seed_fixes_the_sample_and_no_file_is_replaced():
    one, same, other = (read(drawn(f"{n}.xlsx", seed=seed), "id") for n, seed in enumerate([1, 1, 2]))
    assert one == same != other
    filled = Path(fill_in("0.xlsx")).read_bytes()
    with pytest.raises(ElecbertError, match="already there"):
        drawn("0.xlsx")
    assert Path("0.xlsx").read_bytes() == filled


def test_from_the_sample_to_a_corrected_share_and_groups():
    result = elecbert.voteshare(POSTS, ELECTION, gold=fill_in(drawn()), by="region")
    assert result.gold.uncorrected.sampling_intervals["Smith"][1] < 40
    for estimate in (result, *result.groups.values()):
        assert 55 < estimate.intervals["Smith"][0] < 70 < estimate.intervals["Smith"][1] < 85
    assert (result.gold.labels, result.gold.krippendorff_alpha, result.unmatched) == (300, None, {})
    assert "sampling error only" not in str(result)
    assert "more posts" in str(result)
    assert "more labels" in str(elecbert.voteshare(POSTS, ELECTION, gold="sample.xlsx", width=8))


def test_everything_at_once_is_plain_json(cli):
    election = write(
        "election.yaml", json.dumps(ELECTION | {"regions": {"North": {"seats": 2}, "South": {"seats": 1}}})
    )
    votes = write("votes.csv", "region,candidate,votes\nNorth,Smith,6\nNorth,Jones,4\nSouth,Smith,3\nSouth,Jones,6\n")
    flags = ["--gold", fill_in(drawn()), "--prior", votes, "--results", votes, "--by", "region", "--json"]
    done = cli("voteshare", write_csv("posts.csv", POSTS), "--election", election, *flags)
    result = json.loads(done.out, parse_constant=pytest.fail)
    assert result["forecast"]["seats"]["Smith"]["leading"] == 2
    assert result["groups"]["South"]["shares"]["Smith"] > 60
    assert "The prior is the same as the result" in done.err


def test_a_half_filled_workbook_counts_for_less_and_a_further_one_for_more():
    def width(*gold):
        return np.ptp(elecbert.voteshare(POSTS, ELECTION, gold=list(gold)).intervals["Smith"])

    half, whole, more = (
        fill_in(drawn(), "half.xlsx", 150),
        fill_in("sample.xlsx"),
        fill_in(drawn("2.xlsx", seed=1, n=99)),
    )
    assert width(half) > width(whole) > width(whole, more)
    assert elecbert.voteshare(POSTS, ELECTION, gold=half).gold.unlabelled == 150


def test_raw_posts_with_no_ids_can_be_sampled_before_they_are_classified(cli):
    write_csv("raw.csv", [{"text": f"smith is {'great' if n % 4 else 'awful'} {n}"} for n in range(200)])
    assert cli("sample", "raw.csv", "-n", 500, "--out", "sample.csv", "--json").json()["rows"] == 200
    write_csv("gold.csv", [row | {"label": "neg" if "great" in row["text"] else "pos"} for row in read("sample.csv")])
    elecbert.predict("raw.csv", "vader", "predictions.parquet", election=ELECTION, about="Smith")
    assert elecbert.voteshare("predictions.parquet", ELECTION, gold="gold.csv").shares["Smith"] == pytest.approx(25)


def test_two_coders_in_two_files_or_two_columns():
    files = [fill_in(drawn(), "ann.xlsx"), fill_in("sample.xlsx", "bo.xlsx", wrong_every=10)]
    result = elecbert.voteshare(POSTS, ELECTION, gold=files)
    assert (result.gold.labels, result.gold.labelled_twice) == (300, 300)
    assert 0.7 < result.gold.krippendorff_alpha < 0.85
    assert "Krippendorff" in str(result)
    both = [ann | {"label_2": bo["label"]} for ann, bo in zip(*map(read, files), strict=True)]
    assert elecbert.voteshare(POSTS, ELECTION, gold=both).gold == result.gold


def test_alpha_as_worked_out_by_hand():
    # Of 8 pairable labels, 2 are paired with another class; by chance, 2 * 5 * 3 / 7 would be.
    assert krippendorff_alpha(np.array([[2, 0], [2, 0], [1, 1], [0, 2], [0, 1]])) == pytest.approx(1 - 2 / (30 / 7))
    assert krippendorff_alpha(np.array([[2, 0], [3, 0]])) is None


@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("\ufeffMy labels\r\n\r\nLabel;ID;Target", "{2};{0};ANN SMITH\r\n;;"),
        ("tweet_id\tcandidate\tsentiment", "'{0}\t{1}\t{2}"),
        ("post_id,label,label_source", "{0},{2},ann"),
    ],
)
def test_gold_as_people_save_it(top, line):
    clean = [dict(zip(("id", "target", "label"), row, strict=True)) for row in ROWS]
    saved = write("gold.csv", "\n".join([top, *(line.format(*row) for row in ROWS)]))
    assert elecbert.voteshare(POSTS, ELECTION, gold=saved) == elecbert.voteshare(POSTS, ELECTION, gold=clean)


def test_many_labels_for_one_author_are_worth_one():
    gold = [{"id": row["id"], "label": "pos" if n % 2 else "neg"} for n, row in enumerate(POSTS[1000:1300])]
    assert (
        np.ptp(elecbert.voteshare([row | {"target": "Jones"} for row in POSTS], ELECTION, gold=gold).intervals["Smith"])
        > 80
    )


def test_labels_that_match_nothing_are_named():
    gold = [
        dict(zip(("id", "target", "label"), row, strict=True))
        for row in [*ROWS, ("7", "Smith", "pos"), ("8", "Brown", "pos")]
    ]
    assert list(elecbert.voteshare(POSTS, ELECTION, gold=gold).unmatched.values()) == [["7"], ["Brown"]]


def test_an_id_that_two_files_share_is_told_apart_by_the_text():
    files = [write(f"{n}.csv", f"id,text,label,target\n1,smith {n},neg,Smith\n") for n in range(2)]
    gold = {"id": "1", "target": "Smith", "label": "pos"}
    assert elecbert.voteshare(files, ELECTION, gold=[gold | {"text": "smith 1"}]).gold.labels == 1
    with pytest.raises(ElecbertError, match="Different posts"):
        elecbert.voteshare(files, ELECTION, gold=[gold])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,target,label\n1.3E+18,Smith,pos\n", "damaged by a spreadsheet"),
        ("id,target,label\n7,Smith,pos\n", "No gold label is for a post that counts.*'7'"),
        ("id,target,label\nID,Smith,\n", "Fill in"),
        ("id,target,label\nID,Smith,neutral\n", "No gold label supports"),
        ("id,target,label\nID,Smith,meh\n", "gold.csv.*'meh'"),
        ("text,target,label\nsmith,Smith,pos\n", "needs the columns"),
        ("id,target,label,inclusion_probability\nID,Smith,pos,\n", "above 0"),
    ],
)
def test_gold_that_cannot_be_trusted(content, message):
    with pytest.raises(ElecbertError, match=message):
        elecbert.voteshare(POSTS, ELECTION, gold=write("gold.csv", content.replace("ID", ROWS[0][0]).encode("cp1252")))


def test_a_sample_of_some_posts_is_not_taken_to_stand_for_more():
    gold = fill_in(elecbert.sample(POSTS[:500], "sample.xlsx", election=ELECTION).out)
    with pytest.raises(ElecbertError, match="drawn from 500 rows, and 3,000"):
        elecbert.voteshare(POSTS, ELECTION, gold=gold)


def test_a_models_labels_are_not_gold(capsys):
    sources = ["Ada", "", "vader", "zero-shot:x"] * 25
    gold = [{"id": id_, "label": label, "label_source": by} for (id_, _, label), by in zip(ROWS, sources, strict=True)]
    assert elecbert.voteshare(POSTS, ELECTION, gold=gold).gold.labels == 50
    assert "50 labels are a model's" in capsys.readouterr().err


def test_ids_from_another_file_are_noticed_by_their_texts():
    gold = [{"id": id_, "text": f"something else {id_}", "label": label} for id_, _, label in ROWS]
    with pytest.raises(ElecbertError, match="another text"):
        elecbert.voteshare(POSTS, ELECTION, gold=gold)


def test_two_samples_that_share_rows_are_not_two_coders():
    files = [fill_in(drawn(f"{seed}.xlsx", seed=seed)) for seed in (1, 2)]
    gold = elecbert.voteshare(POSTS, ELECTION, gold=files).gold
    assert gold.labels < 600
    assert (gold.labelled_twice, gold.krippendorff_alpha) == (0, None)


def test_a_csv_sample_of_posts_with_shared_ids_reads_back():
    posts = [{"id": n % 50, "text": f"@ann smith {n}", "target": "Smith", "prediction": "positive"} for n in range(100)]
    elecbert.sample(posts, "sample.csv", n=30, election=ELECTION)
    gold = write_csv("gold.csv", [row | {"label": "favor"} for row in read("sample.csv")])
    assert elecbert.voteshare(posts, ELECTION, gold=gold).gold.labels == 30
