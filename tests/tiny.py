"""Real models, small enough to train in a second, and posts that they can learn."""

import random

import torch
import transformers

WORDS = {
    "negative": ["awful", "terrible", "liar", "hate"],
    "neutral": ["speaks", "visits", "monday", "schedule"],
    "positive": ["great", "love", "honest", "wonderful"],
}
FILLERS = "smith jones rally debate town plan tax school river road farm port the a on and".split()
_VOCABULARY = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *FILLERS, *(w for words in WORDS.values() for w in words)]


def posts(count, shares=(1, 1, 1), clarity=1.0, seed=0):
    """Synthetic rows. With probability `clarity` a post has a word of its own class, else of any."""
    chance = random.Random(seed)
    rows = []
    for label in chance.choices(list(WORDS), shares, k=count):
        words = chance.choices(FILLERS, k=chance.randint(4, 12))
        words.insert(
            chance.randrange(4),
            chance.choice(WORDS[label if chance.random() < clarity else chance.choice(list(WORDS))]),
        )
        rows.append({"text": " ".join(words), "label": label})
    return rows


def model(kind="bert", labels=None, dropout=0.0, **settings):
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
    rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    if kind == "distilbert":
        size = {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48}
        rates = {"dropout": dropout, "attention_dropout": dropout, "seq_classif_dropout": dropout}
    common = {
        "vocab_size": len(_VOCABULARY),
        "max_position_embeddings": 130,
        "pad_token_id": 1,
        "initializer_range": 0.1,
    }
    names = {"id2label": dict(enumerate(labels))} if labels else {}
    config = transformers.AutoConfig.for_model(kind, **size | rates | common | names | settings)
    torch.manual_seed(0)
    return (transformers.AutoModelForSequenceClassification if labels else transformers.AutoModel).from_config(config)


def tokenizer():
    return transformers.BertTokenizer(vocab={word: index for index, word in enumerate(_VOCABULARY)})


def save(folder, *args, **settings):
    model(*args, **settings).save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return folder
