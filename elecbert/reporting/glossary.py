"""Statistical terms in plain words. The page explains each under the first passage or chart that uses it."""

import re

from elecbert.reporting.content import Chart

# A term, the pattern that finds it, and what it means to an editor.
_TERMS = (
    ("Points", r"\bpoints\b", "percentage points. 55% is 10 points more than 45%."),
    ("Mention", r"\bmentions?\b", "one post about one candidate. A post that names two is two mentions."),
    (
        "Class",
        r"\bclass(es|ified|ifier|ifier's)?\b",
        "what a post is taken to say, such as negative, neutral or positive. A program that decides is a classifier.",
    ),
    (
        "95% interval",
        r"\bintervals?\b",
        "the range, from low to high, that holds the true value 19 times in 20.",
    ),
    ("Sampling error", r"sampling error", "the luck of which people happened to post, and to be collected."),
    ("Too close to call", r"too close to call", "the gap between the first two could be chance."),
    ("Prior", r"\bprior\b", "what was known before looking at the posts, such as an earlier result or polls."),
    ("Weight", r"\bweights?\b", "how far the posts move the prior, from 0 (not at all) to 1 (all the way)."),
    (
        "Standard deviation",
        r"standard deviation",
        "the usual size of a miss. About two misses in three are smaller than it.",
    ),
    ("Gold labels", r"\bgold\b", "classes given to a random sample of the posts, which are taken as right."),
    (
        "Krippendorff's alpha",
        r"Krippendorff",
        "how well those who labelled agree. 1 is always, and 0 is no more than by chance.",
    ),
    ("Baseline", r"\bbaselines?\b", "a simple guess, which a method must beat to be of any use."),
    ("Mention volume", r"mention volume", "every mention is a vote for the candidate, whether praise or attack."),
    (
        "The paper's rule",
        r"the paper's rule",
        "as in the ElecBERT paper, every post counts by its class, however many its author wrote.",
    ),
    ("MAE", r"\bMAE\b|mean absolute error", "mean absolute error, the average miss in points."),
    ("RMSE", r"\bRMSE\b", "root mean squared error, an average miss in which large misses count for more."),
    ("As cast", r"\bas cast\b", "against the shares of all the votes, those for other candidates included."),
    ("Stop words", r"stop words", "a language's commonest words, such as “the” and “of”."),
    ("Validation posts", r"\bvalidation\b", "labelled posts held back from training, to check and choose the model."),
    ("Test posts", r"\btest posts\b", "labelled posts that had no part in making the model."),
    (
        "Macro-F1",
        r"macro-F1",
        "a score from 0 to 1 for finding each class without false alarms. Rare classes count as much as common ones.",
    ),
    ("Micro-F1", r"micro-F1", "as macro-F1, but common classes count for more."),
    ("Accuracy", r"\baccuracy\b", "the share of posts given the same class as their label."),
    (
        "Recall",
        r"\brecall\b|true positive rate",
        "or true positive rate, the share of a class's posts that the model finds. Macro-recall is its average.",
    ),
    ("Precision", r"\bprecision\b", "of the posts that the model puts in a class, the share that belong there."),
    ("F1", r"(?<!-)\bF1\b", "precision and recall in one score, from 0 to 1."),
    ("Jaccard", r"\bJaccard\b", "the overlap, from 0 to 1, between a post's emotions and those that the model gave."),
    ("Rebalancing", r"\brebalanc", "adding or removing training posts, so that no class swamps the others."),
    ("Epoch", r"\bepochs?\b", "one pass of training through all the training posts."),
    ("Loss", r"(?<!Hamming )\bloss\b", "how wrong the model's probabilities are. Lower is better."),
    ("Hamming loss", r"Hamming loss", "the share of yes-or-no answers, one for each emotion, that are wrong."),
    ("Threshold", r"\bthreshold\b", "the probability above which the model answers yes."),
    ("Confusion matrix", r"confusion matrix", "for the posts with each label, how often the model gave each answer."),
    (
        "ROC curve",
        r"\bROC\b",
        "the posts of a class that are found, against the other posts taken for it (the false positive rate). "
        "The nearer the top left corner, the better.",
    ),
    ("AUC", r"\bAUC\b", "the area under that curve. 0.5 is guessing, and 1 is perfect."),
    ("N-gram", r"\bn-grams?\b", "a run of n words in a row."),
    (
        "Cross-validation",
        r"cross-validation",
        "training several times, each time scoring on posts that were held back.",
    ),
)


class Glossary:
    """For one page, read from the top."""

    def __init__(self) -> None:
        self._unexplained = list(_TERMS)

    def new_in(self, *passages: str) -> list[tuple[str, str]]:
        text = "\n".join(passages)
        found = [one for one in self._unexplained if re.search(one[1], text, re.IGNORECASE)]
        self._unexplained = [one for one in self._unexplained if one not in found]
        return [(term, meaning) for term, _, meaning in found]

    def new_in_chart(self, chart: Chart) -> list[tuple[str, str]]:
        """A chart's own labels are the names of its methods and metrics, which its rows have too."""
        names = {str(row[key]) for row in chart.rows for key in ("method", "choice", "metric") if key in row}
        return self.new_in(chart.title, chart.caption, *chart.rows[0], *names)
