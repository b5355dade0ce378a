"""The student is multilingual when the posts are."""

import pyarrow as pa

from elecbert.common.config import CONFIGS
from elecbert.common.console import note
from elecbert.data.tables import Texts
from elecbert.text.other_languages import are_in_other_languages, sample_of
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.loading import load_recipe

# Up to here, the English student's head start from entailment is worth more than reading the rest.
_MOST_NOT_ENGLISH = 0.1


def student_for(recipe: Recipe, texts: Texts) -> Recipe:
    """`student` becomes `student-multilingual`, keeping the keys that the user changed. Any other is returned as is."""
    english = load_recipe(CONFIGS / "recipes/student.yaml")
    # `fast` has the same encoder, and neither the teacher nor its limit.
    has_teacher = recipe.labeler == english.labeler or recipe.limit == english.limit
    if recipe.base_model != english.base_model or not has_teacher or not len(texts):
        return recipe
    column = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.string())
    share = are_in_other_languages(sample_of(column), ["en"]).mean()
    if share <= _MOST_NOT_ENGLISH:
        return recipe
    multilingual = load_recipe(CONFIGS / "recipes/student-multilingual.yaml")
    note(f"At least {share:.0%} of the posts are not English, so the student is {multilingual.base_model}.")
    changed = {key: value for key, value in recipe if value != getattr(english, key)}
    return multilingual.model_copy(update=changed)
