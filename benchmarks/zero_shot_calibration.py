"""Fit the teacher's scales and shifts, and write them into the package: python benchmarks/zero_shot_calibration.py DATA

They are fitted to people's labels, on a few hundred rows of each training file.
"""

import json
from pathlib import Path

import numpy as np
from teacher.calibrating import FOR_OTHER_LANGUAGES, fit, fit_other_languages, log_odds
from teacher.rows import arguments, read_file

from elecbert.data.classes import NEUTRAL
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS
from elecbert.models.zero_shot.hypotheses import CALIBRATIONS, CLASS_SHARES, Calibration, calibration_key

# For each question in English: its task, and how many rows of which training files.
ENGLISH = {
    "stance": ("stance", {"us2020-stance": 400, "pstance": 300}),
    "sentiment toward": ("sentiment", {"us2012-sentiment": 500}),
    "sentiment": ("sentiment", {"semeval2017-sentiment": 500}),
    "emotions": ("emotions", {"semeval2018-emotion": 300}),
}
OTHERS = "other languages"


def fit_english(question: str, data: Path, cache: Path) -> Calibration:
    task, sizes = ENGLISH[question]
    samples = [read_file(data, f"{stem}-train").sample(size, random_state=0) for stem, size in sizes.items()]
    found = fit(samples, [log_odds(DEFAULT_MODELS[task]["English"], task, rows, cache) for rows in samples])
    if question != "sentiment":
        return found
    # SemEval's posts are far sunnier than an election's.
    change = np.log(CLASS_SHARES[task] / (np.bincount(samples[0]["side"]) / len(samples[0])))
    return found._replace(shifts=(found.shifts + np.delete(change - change[NEUTRAL], NEUTRAL)).round(2).tolist())


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--fits", nargs="+", choices=[*ENGLISH, OTHERS], default=[*ENGLISH, OTHERS])
    options = parser.parse_args()

    stored = json.loads(CALIBRATIONS.read_bytes())
    for question in ENGLISH.keys() & options.fits:
        own = stored.setdefault(calibration_key(DEFAULT_MODELS[ENGLISH[question][0]]["English"]), {})
        own[question] = fit_english(question, options.data, options.cache)._asdict()
    for models in FOR_OTHER_LANGUAGES * (OTHERS in options.fits):
        found = fit_other_languages(models, options.data, options.cache)._asdict()
        stored[calibration_key(models)] = dict.fromkeys(["stance", "sentiment toward", "sentiment"], found)
    CALIBRATIONS.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {CALIBRATIONS}")


if __name__ == "__main__":
    main()
