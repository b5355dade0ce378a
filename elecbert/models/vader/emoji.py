"""VADER scores an emoji by the words of its Unicode name. "Broken heart" comes out positive, and "pouting face" nil."""

from collections.abc import Mapping

# A word of the lexicon for each emoji whose name hides its feeling, or gives the opposite one.
_FEELINGS = {
    "heartbroken": "💔",
    "sad": "😥😔",
    "angry": "😡🤬😾",
    "annoyed": "😒🙄😑🙎🤦",
    "frustrated": "😣😖😤",
    "disgusted": "🤢🤮",
    "insult": "🖕",
    "bad": "👎💩",
    "fool": "🤡",
    "skeptical": "🤨",
    "good": "👍",
    "applause": "👏🙌",
    "love": "🫶🤍🤎🩷🩵🩶",
}
# Only a word in the name has a feeling: "hand", "fire", "game die", "Cancer", "bus stop", "diamond", "play button".
_NO_FEELING = (
    "💁🙋🤙🖐✋🤚👋✍🤭😲😈🤓👻🤽🤾💤💫💥🔥🎩⛑🍂🥩🍠🥟🏩🗽"
    "🚒🚏⏰🕹🎲♦🃏🎴🔈🔕💳📪📭📏🧷🧯🚳🚭🚯🚷📵🔞🛐♋▶⏯⏹🔆🔡🆓🈶🔶🔷🔸🔹💠"
)


def plain_descriptions(descriptions: Mapping[str, str]) -> dict[str, str]:
    feelings = {emoji: word for word, emojis in _FEELINGS.items() for emoji in emojis}
    return {**descriptions, **dict.fromkeys(_NO_FEELING, "emoji"), **feelings}
