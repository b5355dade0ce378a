"""Recall and false alarms of the audit: python benchmarks/audit_quality.py DATA_FOLDER [--development]

Synthetic campaigns, and synthetic crowds that are no campaign, are planted among real posts. The detector's rules were
chosen on the development styles and seeds. The default is the other styles and seeds.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from timing.posts import read

import elecbert
from elecbert.common.console import columns

type Post = tuple[str, str, float]  # author, text, seconds
type Rewording = Callable[[str, random.Random], str]
FILLERS = "really honestly folks truly today clearly please again still just wow friends seriously now".split()


def exact(text: str, _: random.Random) -> str:
    return text


def replacing(part: float) -> Rewording:
    def reword(text: str, rng: random.Random) -> str:
        words = text.split()
        for at in rng.sample(range(len(words)), max(1, round(part * len(words)))):
            words[at] = rng.choice(FILLERS)
        return " ".join(words)

    return reword


def with_link(text: str, rng: random.Random) -> str:
    return f"{text} https://t.co/{rng.getrandbits(40):x}"


def decorated(text: str, rng: random.Random) -> str:
    case = rng.choice([str.upper, str.lower, str.title])
    return (
        f"@u{rng.getrandbits(24)} {case(text)}{'!' * rng.randrange(4)} {rng.choice('🔥👇🙏✅')} #t{rng.getrandbits(16)}"
    )


def edited(text: str, rng: random.Random) -> str:
    """A word dropped, a word added, a typing error, and the halves perhaps swapped."""
    words = text.split()
    words.pop(rng.randrange(len(words)))
    words.insert(rng.randrange(len(words)), rng.choice(FILLERS))
    at = rng.randrange(len(words))
    words[at] = words[at][:-1]
    cut = rng.choice([0, len(words) // 2])
    return " ".join(words[cut:] + words[:cut])


@dataclass(frozen=True)
class Style:
    name: str
    accounts: int = 30
    messages: int = 5
    seconds: int = 40  # over which each message is posted
    taking_part: float = 1
    reword: Rewording = exact
    kind: str = "text"
    uses_real_accounts: bool = False
    is_campaign: bool = True


DEVELOPMENT = [
    Style("exact copies"),
    Style("a tenth of the words replaced", reword=replacing(0.1)),
    Style("jittered over 30 minutes", seconds=1800),
    Style("reworded and jittered, with links", seconds=1800, reword=lambda *a: with_link(replacing(0.1)(*a), a[1])),
    Style("retweet ring", kind="retweet"),
    Style("retweet ring of 300, three times", 300, 3, kind="retweet"),
    Style("a pool of 12 texts with links", 40, 12, 3600, 0.4, with_link),
    Style("retweet ring, over 10 minutes", seconds=600, kind="retweet"),
    Style("12 words, two replaced", 10, reword=lambda text, rng: replacing(1 / 6)(" ".join(text.split()[:12]), rng)),
    Style("link ring", kind="link"),
    Style("one text, once each", messages=1),
    Style("one viral retweet", 500, 1, kind="retweet", is_campaign=False),
    Style("ten viral retweets", 500, 10, 600, 0.3, kind="retweet", is_campaign=False),
    Style("five viral retweets, each in a minute", 2000, 5, 60, 0.1, kind="retweet", is_campaign=False),
    Style("eight headlines from share buttons", 500, 8, 3600, 0.15, with_link, is_campaign=False),
    Style("one headline from a share button", 300, 1, 600, reword=with_link, is_campaign=False),
]
HELD_OUT = [
    Style("exact copies, 5 accounts", 5, 4),
    Style("exact copies, 400 accounts, half take part", 400, 10, taking_part=0.5),
    Style("case, @names, emoji and hashtags varied", reword=decorated),
    Style("words dropped, added and mistyped", reword=edited),
    Style("a fifth of the words replaced", reword=replacing(0.2)),
    Style("a third of the words replaced", reword=replacing(0.33)),
    Style("jittered over 6 hours", seconds=21_600),
    Style("edited, over 2 hours, by real accounts", seconds=7200, reword=edited, uses_real_accounts=True),
    Style("a pool of 30 texts, over 12 hours", 60, 30, 43_200, 0.2),
    Style("retweet ring, 70 % take part", 60, 12, taking_part=0.7, kind="retweet"),
    Style("retweet ring, over 45 minutes, 80 % take part", 20, 8, 2700, 0.8, kind="retweet"),
    Style("link ring by real accounts", 15, 6, kind="link", uses_real_accounts=True),
    Style("short slogans", 20, 6, kind="slogan"),
    Style("one viral retweet", 3000, 1, kind="retweet", is_campaign=False),
    Style("30 viral retweets", 2000, 30, 1800, 0.15, kind="retweet", is_campaign=False),
    Style("20 headlines from share buttons", 1000, 20, 14_400, 0.08, with_link, is_campaign=False),
    Style("a chant at a debate", 500, 2, 120, 0.7, kind="slogan", is_campaign=False),
]


def plant(style: Style, real: pd.DataFrame, texts: list[str], rng: random.Random) -> Iterator[Post]:
    accounts = [f"planted{number}" for number in range(style.accounts)]
    if style.uses_real_accounts:
        accounts = rng.sample(sorted(set(real["author"])), style.accounts)
    first, last = real["created_at"].min(), real["created_at"].max()
    for text in rng.sample(texts, style.messages):
        start, link = rng.uniform(first, last), f"https://example.org/{rng.getrandbits(32):x}"
        for account in (one for one in accounts if rng.random() < style.taking_part):
            post = {
                "text": style.reword(text, rng),
                "retweet": f"RT @source: {text}",
                "link": f"{rng.choice(texts)} {link}",
                "slogan": " ".join(text.split()[:3]),
            }[style.kind]
            yield account, post, start + rng.uniform(0, style.seconds)


def flagged(posts: pd.DataFrame) -> tuple[set[str], set[str]]:
    """The coordinated accounts, and all that are flagged."""
    found = elecbert.audit(posts.assign(created_at=pd.to_datetime(posts["created_at"].round(), unit="s")))
    return {name for cluster in found.clusters for name in cluster.accounts}, set(found.flagged_authors)


def timed_posts(file: Path) -> pd.DataFrame:
    posts = read(file)[["author", "text", "created_at"]]
    return posts.assign(created_at=pd.to_datetime(posts["created_at"], utc=True).map(pd.Timestamp.timestamp))


def main(data: Path, development: bool) -> None:
    real = timed_posts(data / "corpora/us2020-tweets.csv.gz")
    # The campaigns' texts come from another corpus, so that no real account has written them.
    others = read(data / "labelled/pstance-train.csv.gz")["text"].str.replace(r"https?:\S+|@\S+", "", regex=True)
    texts = [text for text in dict.fromkeys(others) if 10 <= len(text.split()) <= 40][int(development) :: 2]
    styles, seeds = (DEVELOPMENT, range(2)) if development else (HELD_OUT, range(100, 103))
    rows = [["style", "campaign", "planted accounts", "flagged", "other accounts flagged"]]
    for style in styles:
        totals: dict[str, int] = defaultdict(int)
        for seed in seeds:
            planted = pd.DataFrame(
                plant(style, real, texts, random.Random(f"{style.name}{seed}")), columns=real.columns
            )
            names, (_, found) = set(planted["author"]), flagged(pd.concat([real, planted]))
            rest = set(real["author"]) - names
            for key, accounts in {
                "planted": names,
                "found": found & names,
                "rest": rest,
                "alarms": found & rest,
            }.items():
                totals[key] += len(accounts)
        recall, alarms = totals["found"] / totals["planted"], totals["alarms"] / totals["rest"]
        rows.append(
            [
                style.name,
                "yes" if style.is_campaign else "no",
                f"{totals['planted']:,}",
                f"{recall:.1%}",
                f"{alarms:.2%}",
            ]
        )
    print(columns(rows))
    trolls = timed_posts(data / "corpora/ira2017-trolls.csv.gz")
    coordinated, found = flagged(trolls)
    print(f"ira2017-trolls: of {trolls['author'].nunique()}, {len(coordinated)} coordinated and {len(found)} flagged")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true")
    main(**vars(parser.parse_args()))
