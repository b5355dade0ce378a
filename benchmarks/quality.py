"""Scores against people's labels: python benchmarks/quality.py DATA_FOLDER WORK_FOLDER [--sets ...] [--routes ...]

Models and answers are kept in WORK_FOLDER, so a second run only prints. On two cores the first takes hours.
"""

import argparse
from pathlib import Path
from typing import Any

from machine import describe_machine

import elecbert
from elecbert.common.console import columns

# How each set is trained on. It is scored by the figure that the decision aims at.
RECIPES: dict[str, dict[str, Any]] = {
    "us2012-sentiment": {"config": "sentiment", "decision": "macro-f1"},
    "us2020-stance": {"config": "stance", "decision": "macro-f1"},
    "pstance": {"config": "stance", "decision": "macro-f1", "max_steps": 80, "validation_share": 0.04},
    "semeval2017-sentiment": {"config": "sentiment", "decision": "macro-recall", "validation_share": 0.02},
}
ROUTES = ("vader", "zero-shot", "student", "trained")


def model_for(route: str, name: str, data: Path, work: Path) -> str:
    training, out = data / "labelled" / f"{name}-train.csv.gz", work / f"{name}-{route}"
    if route == "student":  # the training file's posts, without their labels
        task = "stance" if "stance" in name else "sentiment"
        settings: dict[str, Any] = {"config": "student", "task": task, "label_column": "", "cache": work / "answers"}
    elif route == "trained":
        settings = RECIPES[name]
    else:
        return route
    return elecbert.train(training, out, reuse=True, **settings).model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--routes", nargs="+", choices=ROUTES, default=ROUTES)
    options = parser.parse_args()

    rows = [["", *options.routes]]
    for name in options.sets:
        decision = RECIPES[name]["decision"]
        figure = decision.replace("-", "_")
        models = [model_for(route, name, options.data, options.work) for route in options.routes]
        gold = options.data / "labelled" / f"{name}-test.csv.gz"
        result = elecbert.evaluate(gold, models, decision=decision, cache=options.work / "answers")
        print(f"{name}\n{result}\n", flush=True)
        scores = list(result.models.values())
        parts = {name: scores} | {f"  {t}": [one["per_target"][t] for one in scores] for t in scores[0]["per_target"]}
        for heading, part in parts.items():
            cells = ["{:.3f} ({:.3f} to {:.3f})".format(one[figure], *one["intervals"][figure]) for one in part]
            rows.append([heading, *cells])
    print(f"Against people's labels; {describe_machine()}\n{columns(rows)}")


if __name__ == "__main__":
    main()
