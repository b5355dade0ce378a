"""Drawing the sample that a study's coders work through. Any first part of it is a sample, so they may stop at will."""

from typing import Any

from elecbert.common.files import sha256_of
from elecbert.data.sources import PostsLike, sources_of
from elecbert.election.definition import ElectionLike
from elecbert.estimation.gold.sampling import draw_sample
from elecbert.study.arguments import counting_settings
from elecbert.study.coding import Coding
from elecbert.study.folder import Study

SAMPLE_SIZE = 3000


def start_coding(study: Study, posts: PostsLike = None, election: ElectionLike | None = None, **options: Any) -> Coding:
    """Draw from the study's posts, or from the `posts` that its next run will read.

    `options` say how posts are read and counted. The same ones give the same sample, so a second call loses nothing.
    """
    inputs = study.manifest.input_hashes
    if posts is None:
        posts, options = study.source("read", "label"), counting_settings(study, {}) | options
    else:
        inputs = [sha256_of(source.path) if source.path else None for source in sources_of(posts, {})]
    drawn = draw_sample(posts, n=SAMPLE_SIZE, election=election or study.election, **options)
    return Coding.start(study.labels, drawn.table, inputs)
