"""`elecbert publish`. What is uploaded is listed file by file, so that posts cannot go along by accident."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pyarrow as pa
import pyarrow.compute as pc
from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, RemoteEntryNotFoundError

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError, first_line, listing
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.common.process_settings import logging_errors_only
from elecbert.data.columns.ids import have_sound_ids
from elecbert.data.labels import label_sources
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.data.tables import count_values
from elecbert.data.writing.writer import Writer
from elecbert.election.posts import Posts
from elecbert.models.folder import CARD, CONFIG, WEIGHTS, read_provenance
from elecbert.study.folder import Study
from elecbert.training.publishing.card import data_set_card, model_card
from elecbert.training.publishing.card_edits import Card
from elecbert.training.publishing.privacy import public_config, public_ids, public_source
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.results import METRICS, RECIPE, Trained

if TYPE_CHECKING:
    import pandas as pd

_LAST_PUBLISHED = ".published-card.md"
_Files = dict[str, Path | bytes]


@dataclass
class Published:
    url: str
    files: list[str]
    repository: str

    def __str__(self) -> str:
        return f"Uploaded {', '.join(self.files)} to {self.url}, {self.repository}"

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"file": self.files, "url": self.url})

    def _repr_html_(self) -> str:
        link = f'<a href="{escape(self.url)}">{escape(self.url)}</a>'
        return f"<p>Uploaded {escape(', '.join(self.files))} to {link}, {escape(self.repository)}</p>"


@public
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
        raise ElecbertError(
            "A model is never published with posts.",
            Message("{} goes with {}.", Option("with_text", True), Option("dataset", True)),
        )
    if study := Study.find(source):
        source = study.source("label") if dataset else study.path("train")
    if not dataset:
        return _publish_model(Path(source).expanduser(), repo, public=public)
    with tempfile.TemporaryDirectory() as staging:
        data = Path(staging, "labels.parquet")
        sources = _write_labels(Posts(source, options, class_columns=["label"]), data, with_text=with_text)
        card = bytes(data_set_card(data.name, sources, with_text=with_text))
        return _upload({data.name: data}, card, repo, "dataset", public=public, holds_posts=with_text)


def check_access(repo: str, *, public: bool) -> None:
    """Fail now rather than after training. If the repository exists, creating it proves no right to write there."""
    with _hub(repo, "Training has not started.") as api:
        token = api.whoami().get("auth", {}).get("accessToken", {})
        if token.get("role") == "read":
            raise ElecbertError("The Hugging Face token can only read. Make one that can write.")
        api.auth_check(api.create_repo(repo, private=not public, exist_ok=True).repo_id, write=True)


def _publish_model(folder: Path, repo: str, *, public: bool) -> Published:
    provenance = read_provenance(folder)
    if not provenance:
        raise ElecbertError(
            f"{folder} is not a model folder from `train`.",
            Message("For labelled posts, give {}.", Option("dataset", True)),
        )
    names = [WEIGHTS, *(Path(name).name for name in provenance["tokenizer_files"])]
    if missing := [name for name in (CARD, *names) if not (folder / name).is_file()]:
        raise ElecbertError(f"{folder} lacks {listing(missing)}.")
    files: _Files = {CONFIG: public_config(folder / CONFIG), **{name: folder / name for name in names}}
    card, record = _card_in(folder), folder / _LAST_PUBLISHED
    known = Card.parse(record.read_bytes()) if record.exists() else None
    published = _upload(files, card, repo, "model", public=public, known=known)
    with suppress(OSError):  # the folder may be read-only
        record.write_bytes(card)
    return published


def _card_in(folder: Path) -> bytes:
    """A card from 0.3.0 names the coders, and perhaps a path, so it is made again around its edits."""
    content = (folder / CARD).read_bytes()
    card = Card.parse(content)
    if card.own_lines or not card.has_generated_text:
        return content
    trained = Trained.read(folder)
    if not (trained and (folder / RECIPE).exists()):
        raise ElecbertError(
            f"{folder} lacks {METRICS} or {RECIPE}, without which its card cannot be cleared of coders' names. "
            f"Put them back, or write a {CARD} of your own."
        )
    recipe = load_recipe(folder / RECIPE)
    return bytes(model_card(recipe, trained, provenance={}).with_edits_of(card))


def _write_labels(posts: Posts, data: Path, *, with_text: bool) -> Counter[str]:
    sources: Counter[str] = Counter()
    with Writer(data) as writer:
        for table in posts:
            if "label" not in table.column_names:
                raise ElecbertError("There is no `label` column to publish. Run `label` first.")
            table = table.filter(pc.is_valid(table["label"]))
            if not (with_text or have_sound_ids(table).all()):
                raise ElecbertError(
                    "Some posts have no sound id, so nobody could tell what their labels belong to.",
                    Message("Name the ids with {}.", Option("id_column")),
                    Message("Or publish the text too with {}.", Option("with_text", True)),
                )
            shared = {"id": public_ids(table["post_id"])} | {
                name: table[name] for name in ("text",) * with_text + ("target", "label") if name in table.column_names
            }
            distinct = pc.unique(label_sources(table))
            public = pa.array(map(public_source, distinct.to_pylist()), pa.string())
            shared["label_source"] = public.take(pc.index_in(label_sources(table), distinct))
            writer.write(pa.table(shared))
            sources.update(count_values(shared["label_source"]))
        if not sources:
            raise ElecbertError("No post has a label.")
    return sources


def _upload(
    files: _Files,
    card: bytes,
    repo: str,
    kind: str,
    *,
    public: bool,
    holds_posts: bool = False,
    known: Card | None = None,
) -> Published:
    """One commit, so that the repository gets all of the files or none."""
    with _hub(repo, "Nothing is lost: run `elecbert publish` again.") as api:
        create = partial(api.create_repo, repo, repo_type=kind, private=not public)
        try:
            url, repository = create(), f"a new {'public' if public else 'private'} repository"
        except HfHubHTTPError:
            url, repository = create(exist_ok=True), "an existing repository, whose visibility is unchanged"
            if holds_posts and not public and not api.repo_info(url.repo_id, repo_type=kind).private:
                raise ElecbertError(
                    f"{repo} is public.", Message("Give {} if the posts may be too.", Option("public", True))
                ) from None
            card = _with_edits_on_hub(api, url.repo_id, kind, card, known)
        additions = [CommitOperationAdd(name, content) for name, content in (files | {CARD: card}).items()]
        api.create_commit(url.repo_id, additions, repo_type=kind, commit_message=f"Upload the {kind} with elecbert")
    return Published(str(url), [*files, CARD], repository)


def _with_edits_on_hub(api: HfApi, repo: str, kind: str, card: bytes, known: Card | None) -> bytes:
    """`known` is the card as this folder last published it."""
    with tempfile.TemporaryDirectory() as cache:
        try:
            theirs = Card.parse(Path(api.hf_hub_download(repo, CARD, repo_type=kind, cache_dir=cache)).read_bytes())
        except RemoteEntryNotFoundError:
            return card
    return bytes(Card.parse(card).with_edits_of(theirs, known))


@contextmanager
def _hub(repo: str, reassurance: str) -> Iterator[HfApi]:
    if not get_token():
        raise ElecbertError(
            "Publishing needs a Hugging Face token that can write. Set HF_TOKEN, or run `hf auth login`."
        )
    try:
        with logging_errors_only("huggingface_hub"):
            yield HfApi()
    except ElecbertError:
        raise
    except HFValidationError:
        raise ElecbertError(f"{repo!r} is not a repository name, such as your-name/your-model.") from None
    except Exception as error:  # the client's network errors come from whichever HTTP library it is built on
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise ElecbertError(
                f"The Hub refused the token for {repo}. It needs the right to write there. {reassurance}"
            ) from None
        raise ElecbertError(f"Cannot publish to {repo}: {first_line(error)}. {reassurance}") from error
