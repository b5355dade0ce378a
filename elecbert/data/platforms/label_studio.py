"""Label Studio's JSON and JSON-MIN. A task becomes one post, with the answer that most of its annotators gave."""

from collections import Counter, defaultdict
from typing import Any

from elecbert.data.classes import class_named
from elecbert.data.labels import PROBABILITY_PREFIX
from elecbert.data.platforms.paths import Record, objects_at, values_at
from elecbert.data.platforms.shape import Shape

# What JSON-MIN adds to a task's data, over any keys of the same names. The dates are the annotation's.
_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}


def _posts(task: Record) -> list[Record]:
    data = task["data"] if isinstance(task["data"], dict) else {"text": task["data"]}
    # Labels that came in with the posts are not these annotators'.
    post = {key: value for key, value in data.items() if key != "label_source" and not _is_probability(key)}
    annotations = [one for one in objects_at(task, "annotations", "completions") if not _is_cancelled(one)]
    votes = defaultdict(list)
    for annotation in [one for one in annotations if one.get("ground_truth")] or annotations:
        for result in objects_at(annotation, "result"):
            if choices := values_at(result, "value.choices"):
                votes[str(result.get("from_name", "label"))].append("#".join(sorted(map(str, choices))))
    answers = {question: _majority(given) for question, given in votes.items()}
    asked = [question for question, given in votes.items() if any(map(class_named, given))] or list(votes)
    # Answers to several questions stay together, so that they are refused until `label_column` chooses one.
    together = "; ".join(f"{question}: {answers[question]}" for question in asked)
    label = answers[asked[0]] if len(asked) == 1 else together or None
    return [post | answers | {"label": label}]


def _is_probability(key: Any) -> bool:
    return str(key).startswith(PROBABILITY_PREFIX)


def _is_cancelled(annotation: Record) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _majority(votes: list[str]) -> str | None:
    (first, most), *others = Counter(votes).most_common(2)
    return None if others and others[0][1] == most else first


def are_minimal(items: list[Any]) -> bool:
    """Whether this is a JSON-MIN export. Its first tasks may have no annotation."""
    return all(isinstance(item, dict) and "id" in item for item in items) and any(
        {"annotator", "annotation_id"} <= item.keys() for item in items
    )


def as_tasks(rows: list[Record]) -> list[Record]:
    """JSON-MIN, which has a row for each annotation and its answers among the data, in the full format."""
    questions = _questions(rows)
    tasks: dict[str, Record] = {}
    for row in rows:
        data = {key: value for key, value in row.items() if key not in _BOOKKEEPING and key not in questions}
        task = tasks.setdefault(str(row["id"]), {"data": data, "annotations": []})
        answers = {key: row[key] for key in questions if row.get(key)}
        results = [
            {"from_name": key, "value": answer if isinstance(answer, dict) else {"choices": [answer]}}
            for key, answer in answers.items()
        ]
        task["annotations"].append({"result": results, "was_cancelled": not results})
    return list(tasks.values())


def _questions(rows: list[Record]) -> list[str]:
    """Answers come after the task's id, unless the data already had a key of that name."""
    keys = [key for key in dict.fromkeys(key for row in rows for key in row) if key not in _BOOKKEEPING]
    added = {key for row in rows if "annotator" in row for key in list(row)[list(row).index("id") :]}
    if any(row.get("label_source") for row in rows):
        keys = [key for key in keys if key != "label"]
    with_classes = [key for key in keys if _holds_classes([row[key] for row in rows if row.get(key)])]
    last = [key for key in keys if key in added][-1:]
    is_choice = all(len(str(row.get(key)).split()) <= 3 for key in last for row in rows) and len(keys) > 1
    return [key for key in with_classes if key in added] or (last if is_choice else with_classes)


def _holds_classes(values: list[Any]) -> bool:
    return 2 * sum(isinstance(value, str) and class_named(value) is not None for value in values) > len(values)


SHAPES = (
    Shape(
        "Label Studio",
        signs=(
            ("data", "annotations.result"),
            ("data", "completions.result"),
            ("data", "annotations.was_cancelled"),
            ("data", "annotations[]"),
            ("data", "annotations.completed_by"),
        ),
        # A task's own id and dates are not its post's.
        fields={"label": ("label",)},
        posts=_posts,
        is_labeling_tool=True,
    ),
)
