"""`elecbert publish`. What is uploaded is listed file by file, so that posts cannot go along by accident."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Unpack

import pyarrow as pa
import pyarrow.compute as pc
from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from elecbert.data.columns.ids import have_sound_ids
from elecbert.data.labels import label_sources
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.data.tables import count_values
from elecbert.data.writing.writer import Writer
from elecbert.election.posts import Posts
from elecbert.errors import ElecbertError, first_line, listing, plain_errors
from elecbert.files import PathLike
from elecbert.models.folder import CARD, CONFIG, WEIGHTS, read_provenance
from elecbert.training.card import data_set_card


@dataclass
class Published:
    url: str
    files: list[str]
    repository: str

    def __str__(self) -> str:
        return f"Uploaded {', '.join(self.files)} to {self.url}, {self.repository}"


@plain_errors()
def publish(
    source: PathLike | PostsLike,
    repo: str,
    *,
    public: bool = False,
    dataset: bool = False,
    with_text: bool = False,
    **options: Unpack[ReadOptions],
) -> Published:
    """Upload a model folder or, with `dataset`, a labelled file's ids and labels. A new repository is private."""
    if with_text and not dataset:
        raise ElecbertError("--with-text goes with --dataset. A model is never published with posts.")
    if not dataset:
        return _upload(_model_files(Path(source).expanduser()), repo, "model", public=public)
    with tempfile.TemporaryDirectory() as staging:
        files = _data_set_files(Posts(source, options, judgements=["label"]), Path(staging), with_text=with_text)
        return _upload(files, repo, "dataset", public=public, holds_posts=with_text)


def check_access(repo: str, *, public: bool) -> None:
    """Fail now rather than after training. Creating the repository is the only sure test of the right to."""
    with _hub(repo, "Training has not started.") as api:
        token = api.whoami().get("auth", {}).get("accessToken", {})
        if token.get("role") == "read":
            raise ElecbertError("The Hugging Face token can only read. Make one that can write.")
        api.create_repo(repo, private=not public, exist_ok=True)


def _model_files(folder: Path) -> list[Path]:
    provenance = read_provenance(folder)
    if not provenance:
        raise ElecbertError(
            f"{folder} is not a model folder from `elecbert train`. For labelled posts, give --dataset."
        )
    names = [CONFIG, CARD, WEIGHTS, *provenance["tokenizer_files"]]
    files = [folder / Path(name).name for name in names]
    if missing := [file.name for file in files if not file.is_file()]:
        raise ElecbertError(f"{folder} lacks {listing(missing)}.")
    return files


def _data_set_files(posts: Posts, staging: Path, *, with_text: bool) -> list[Path]:
    data, card = staging / "labels.parquet", staging / CARD
    sources: Counter[str] = Counter()
    with Writer(data) as writer:
        for table in posts:
            if "label" not in table.column_names:
                raise ElecbertError("There is no `label` column to publish. Run `elecbert label` first.")
            table = table.filter(pc.is_valid(table["label"]))
            if not (with_text or have_sound_ids(table).all()):
                raise ElecbertError(
                    "Some posts have no sound id, so nobody could tell what their labels belong to. "
                    "Name the ids with --id-column, or publish the text too with --with-text."
                )
            shared = {"id": table["post_id"]} | {
                name: table[name] for name in ("text",) * with_text + ("target", "label") if name in table.column_names
            }
            writer.write(pa.table(shared | {"label_source": label_sources(table)}))
            sources.update(count_values(label_sources(table)))
        if not sources:
            raise ElecbertError("No post has a label.")
    card.write_text(data_set_card(data.name, sources, with_text=with_text), encoding="utf-8")
    return [data, card]


def _upload(files: list[Path], repo: str, kind: str, *, public: bool, holds_posts: bool = False) -> Published:
    """One commit, so that the repository gets all of the files or none."""
    with _hub(repo, "Nothing is lost: run `elecbert publish` again.") as api:
        create = partial(api.create_repo, repo, repo_type=kind, private=not public)
        try:
            url, repository = create(), f"a new {'public' if public else 'private'} repository"
        except HfHubHTTPError:
            url, repository = create(exist_ok=True), "an existing repository, whose visibility is unchanged"
            if holds_posts and not public and not api.repo_info(url.repo_id, repo_type=kind).private:
                raise ElecbertError(f"{repo} is public. Give --public if the posts may be too.") from None
        additions = [CommitOperationAdd(file.name, file) for file in files]
        api.create_commit(url.repo_id, additions, repo_type=kind, commit_message=f"Upload the {kind} with elecbert")
    return Published(str(url), [file.name for file in files], repository)


@contextmanager
def _hub(repo: str, reassurance: str) -> Iterator[HfApi]:
    if not get_token():
        raise ElecbertError(
            "Publishing needs a Hugging Face token that can write. Set HF_TOKEN, or run `hf auth login`."
        )
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield HfApi()
    except ElecbertError:
        raise
    except HFValidationError:
        raise ElecbertError(f"{repo!r} is not a repository name, such as your-name/your-model.") from None
    except Exception as error:  # the client's network errors come from whichever HTTP library it is built on
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403):
            raise ElecbertError(
                f"The Hub refused the token for {repo}. It needs the right to write there. {reassurance}"
            ) from None
        raise ElecbertError(f"Cannot publish to {repo}: {first_line(error)}. {reassurance}") from error
