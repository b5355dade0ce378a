"""The teacher's macro-F1 in other languages, against people's labels: python benchmarks/zero_shot_languages.py DATA

Each data set is scored under a calibration that was fitted to the other three. Models are compared on the first
halves. `--score` gives the default teacher's scores on the second halves instead.
"""

import numpy as np
from sklearn.metrics import f1_score
from teacher.calibrating import fit_other_languages, leaving_out, log_odds
from teacher.models import Teacher
from teacher.rows import OTHER_LANGUAGES, arguments, rows_of

from elecbert.common.console import columns
from elecbert.data.classes import NEUTRAL
from elecbert.models.zero_shot.checkpoints import LARGE, MULTILINGUAL
from elecbert.models.zero_shot.hypotheses import calibration_key

COMPARED = [(LARGE,), (MULTILINGUAL,), (LARGE, MULTILINGUAL)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--score", action="store_true")
    options = parser.parse_args()

    table = [["", *OTHER_LANGUAGES]]
    for models in [None] if options.score else [*COMPARED, None]:
        table.append([calibration_key(models) if models else "the default, by each post's language"])
        for name, one in OTHER_LANGUAGES.items():
            rows = rows_of(options.data, name, scoring=options.score)
            if models:
                calibration = fit_other_languages(models, options.data, options.cache, [name])
                scores = np.insert(calibration.scores(log_odds(models, one.task, rows, options.cache)), NEUTRAL, 0, 1)
            else:
                teacher = Teacher(one.task, options.cache, leaving_out(name, options.data, options.cache))
                scores = teacher.answers(rows)[0]
            table[-1].append(f"{f1_score(rows['side'], scores.argmax(axis=1), average='macro'):.3f}")
    print(columns(table))


if __name__ == "__main__":
    main()
