"""Real models, small enough to train in a second, and posts that they can learn."""

import random

import torch
import transformers

WORDS = {
    "negative": ["awful", "terrible", "liar", "hate"],
    "neutral": ["speaks", "visits", "monday", "schedule"],
    "positive": ["great", "love", "honest", "wonderful"],
}
STANCES = {"against": "negative", "none": "neutral", "favor": "positive"}
ENTAILMENT_STEPS = 600
FILLERS = "smith jones rally debate town plan tax school river road farm port the a on and".split()
_VOCABULARY = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *FILLERS, *(w for words in WORDS.values() for w in words)]
_VOCABULARY += ["supports", "opposes", "positive", "negative"]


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


def uneven_posts():
    """Of many lengths, and with a short last batch."""
    return [row | {"text": row["text"] + " the" * (n * n % 23)} for n, row in enumerate(posts(209, (3, 1, 2), 0.9))]


def marked_posts(count, seed=0):
    """`posts`, with 0/1 columns as well."""
    return [
        row
        | {
            name: int(row["label"] == label)
            for name, label in (("anger", "negative"), ("fear", "negative"), ("joy", "positive"))
        }
        for row in posts(count, (3, 2, 2), seed=seed)
    ]


def aimed_posts(count, seed=0):
    """Synthetic rows about two candidates at once. The word after a name says where the author stands on them."""
    chance = random.Random(seed)
    rows = []
    for _ in range(count):
        sides = dict(zip(["Smith", "Jones"], chance.choices(list(STANCES), k=2), strict=True))
        clauses = [f"{name.lower()} {chance.choice(WORDS[STANCES[side]])}" for name, side in sides.items()]
        text = " ".join([*clauses, *chance.choices(FILLERS[2:], k=3)])
        rows += [{"text": text, "target": name, "label": side} for name, side in sides.items()]
    return rows


def save_entailment_model(folder):
    """Trained for real, on the zero-shot hypotheses about `aimed_posts`."""
    from elecbert.models.transformer.encoder import Encoder
    from elecbert.models.zero_shot.hypotheses import HYPOTHESES

    encoder = Encoder(model("bert", ["not_entailment", "entailment"]), tokenizer())
    optimizer = torch.optim.AdamW(encoder.parameters(), 2e-3)
    for step in range(ENTAILMENT_STEPS):
        sentences = HYPOTHESES[("stance", "sentiment toward")[step % 2]]
        texts, hypotheses, entailed = zip(
            *(
                (row["text"], sentence.replace("{target}", row["target"]), row["label"] == side)
                for row in aimed_posts(8, step)
                for sentence, side in zip(sentences, ("against", "favor"), strict=True)
            ),
            strict=True,
        )
        logits = encoder(**encoder.pad(encoder.tokenize(texts, hypotheses)))
        torch.nn.functional.cross_entropy(logits, torch.tensor(entailed).long()).backward()
        optimizer.step()
        optimizer.zero_grad()
    encoder.model.save_pretrained(folder)
    encoder.tokenizer.save_pretrained(folder)
    return folder


def model(kind="bert", labels=None, dropout=0.0, **settings):
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
    rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    if kind == "distilbert":
        size = {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48}
        rates = {"dropout": dropout, "attention_dropout": dropout, "seq_classif_dropout": dropout}
    if kind == "deberta-v2":  # as DeBERTa-v3 is built, with few enough buckets that long distances share them
        size |= {
            "relative_attention": True,
            "pos_att_type": ["p2c", "c2p"],
            "share_att_key": True,
            "position_buckets": 16,
        }
        size |= {"norm_rel_ebd": "layer_norm", "position_biased_input": False, "pooler_hidden_size": 32}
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
