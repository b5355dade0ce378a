"""Writes the synthetic sample from templates: `python -m elecbert.synthetic.compose`."""

import csv
import io
import random
from datetime import datetime, timedelta

from elecbert.synthetic import POSTS

_NAMES = {
    "Okafor": ("Okafor", "Mira Okafor", "@MiraOkafor", "#Okafor"),
    "Lindqvist": ("Lindqvist", "Tomas Lindqvist", "@TLindqvist", "#Lindqvist"),
}
_OKAFOR_SUPPORT = {"Northmarch": 0.38, "Saltcoast": 0.68, "Eastfold": 0.52, "Lakeshire": 0.45, "Capital": 0.62}
_WORDS = {
    "topic": "housing|the ferry line|school funding|pensions|rail fares|the budget|farm prices|rural clinics|"
    "the port deal|rents|water bills|childcare",
    "event": "the debate|the town hall|the radio interview|the rally|the press conference|the factory visit",
    "day": "Monday|Tuesday|Wednesday|Thursday|Friday|the weekend",
    "good": "great|brilliant|honest|excellent|inspiring|smart|strong|wonderful|impressive|fair",
    "bad": "terrible|dishonest|awful|weak|reckless|pathetic|useless|cruel|embarrassing|stupid",
    "opener": "|||Honestly, |Well, |Just saying: |For the record, |Neighbours, ",
    "tag": "||| #Veldmark2031| #VeldmarkVotes| #debate",
}
_PRAISE = (
    "{name} was {good} at {event}",
    "I love what {name} said about {topic}",
    "{name} has a {good} plan for {topic}!",
    "proud to support {name}, so {good} on {topic} ❤️",
    "thank you {name} for caring about {topic}",
    "I had doubts, but {name} was really {good} on {topic}",
    "I trust {name} with {topic} 😊",
    "{name} isn’t {bad} at all on {topic}",
)
_BLAME = (
    "{name} was {bad} at {event}",
    "I don’t trust {name} on {topic}",
    "{name} lied about {topic} again",
    "what a {bad} answer from {name} on {topic} 😡",
    "{name} would be a disaster for {topic} &amp; {topic2}",
    "nice speech, but {name} is {bad} on {topic}",
    "oh great, another promise from {name} on {topic}",
)
_NEWS = (
    "{name} speaks about {topic} in {region} on {day}",
    "has {name} said anything about {topic}?",
    "{name} is due at {event} on {day}",
    "the Harbour Party and the Upland Union publish their figures on {topic} on {day}",
    "polling stations in {region} open at seven",
    "{name} and {rival} both talked about {topic} at {event}",
)
_FOREIGN = ("{name} habló de la vivienda y de los precios esta mañana", "{name} hat heute über die Renten gesprochen")


def compose(posts: int = 2400, seed: int = 2031) -> str:
    chance = random.Random(seed)
    authors = []
    for number in range(700):
        region = chance.choice(list(_OKAFOR_SUPPORT))
        sides = ("Okafor", "Lindqvist") if chance.random() < _OKAFOR_SUPPORT[region] else ("Lindqvist", "Okafor")
        authors.append((f"voter{number:03}", region, sides))
    activity = [1 / (rank + 12) for rank in range(len(authors))]  # a few accounts post a lot
    earlier: dict[tuple[str, str], list[str]] = {}

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", "created_at", "author", "region", "text"])
    for number in range(posts):
        author, region, sides = chance.choices(authors, activity)[0]
        if sides in earlier and chance.random() < 0.15:
            text = chance.choice(earlier[sides][-40:])
        else:
            text = _post(chance, region, *sides)
            earlier.setdefault(sides, []).append(f"RT @{author}: {text}")
        time = datetime(2031, 4, 13) + timedelta(days=28 * (number + chance.random()) / posts)
        writer.writerow([2031000000000000001 + 7919 * number, f"{time:%Y-%m-%dT%H:%M:%SZ}", author, region, text])
    return file.getvalue()


def _post(chance: random.Random, region: str, favourite: str, other: str) -> str:
    either = chance.choice([(favourite, other), (other, favourite)])
    kinds = [(_PRAISE, (favourite, other)), (_BLAME, (other, favourite)), (_NEWS, either), (_FOREIGN, either)]
    templates, (subject, rival) = chance.choices(kinds, [45, 32, 21, 2])[0]
    words = {slot: chance.choice(choices.split("|")) for slot, choices in _WORDS.items()}
    words |= {"topic2": chance.choice(_WORDS["topic"].split("|")), "region": region}
    body = chance.choice(templates).format(name=chance.choice(_NAMES[subject]), rival=rival, **words)
    text = f"{words['opener'] * (templates is not _FOREIGN)}{body}{words['tag']}"
    link = f" https://example.org/{chance.getrandbits(24):06x}" * (chance.random() < 0.2)
    return text[0].upper() + text[1:] + link


if __name__ == "__main__":
    POSTS.write_text(compose(), encoding="utf-8", newline="")
