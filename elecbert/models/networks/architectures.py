"""The emotion paper's CNN, Bi-LSTM and CNN + Bi-LSTM, as Hugging Face models, so that they train and load like any.

Padding never reaches a post's scores: it is zeroed before each convolution and pool, and the LSTMs stop short of it.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn
from torch.nn.functional import max_pool1d, relu
from torch.nn.utils.rnn import pack_padded_sequence
from transformers.modeling_outputs import SequenceClassifierOutput

from elecbert.models.folder import NETWORK
from elecbert.text.contacts import CONTACT

_EMBEDDING, _KERNEL, _LSTM_UNITS, _DROPOUT = 64, 5, 16, 0.1
# The filters and the pool of each convolution.
_CONVOLUTIONS = {"cnn": [(128, 5), (128, 5)], "bilstm": [], "cnn-bilstm": [(16, 4)]}
_MOST_WORDS = 50_000


class NetworkConfig(transformers.PreTrainedConfig):
    model_type = NETWORK

    def __init__(self, family: str = "bilstm", vocab_size: int = 3, **settings: Any) -> None:
        super().__init__(**settings)
        self.family, self.vocab_size = family, vocab_size


class Network(transformers.PreTrainedModel):
    config_class = NetworkConfig

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        self.words, self.dropout = nn.Embedding(config.vocab_size, _EMBEDDING), nn.Dropout(_DROPOUT)
        self.convolutions, width = nn.ModuleList(), _EMBEDDING
        for filters, _ in _CONVOLUTIONS[config.family]:
            self.convolutions.append(nn.Conv1d(width, filters, _KERNEL, padding="same"))
            width = filters
        if config.family == "cnn":
            self.dense = nn.Linear(width, width)
        else:
            self.lstm = nn.LSTM(width, _LSTM_UNITS, num_layers=2, bidirectional=True)
            width = 2 * _LSTM_UNITS
        self.out = nn.Linear(width, config.num_labels)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """PyTorch's own, but for embeddings as small as Keras makes them."""
        if isinstance(module, nn.Embedding):
            nn.init.uniform_(module.weight, -0.05, 0.05)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> SequenceClassifierOutput:
        is_word = attention_mask[:, None].float()
        hidden = self.dropout(self.words(input_ids)).transpose(1, 2) * is_word
        for convolution, (_, pool) in zip(self.convolutions, _CONVOLUTIONS[self.config.family], strict=True):
            # Rounding up leaves even one word a place in the pool. Nothing is below zero, so zeros never win.
            hidden = max_pool1d(relu(convolution(hidden)) * is_word, pool, ceil_mode=True)
            is_word = max_pool1d(is_word, pool, ceil_mode=True)
        if self.config.family == "cnn":
            summary = relu(self.dense(hidden.amax(2)))
        else:
            lengths = is_word.sum((1, 2)).long().cpu()
            _, (last, _) = self.lstm(pack_padded_sequence(hidden.permute(2, 0, 1), lengths, enforce_sorted=False))
            summary = torch.cat([last[-2], last[-1]], dim=1)
        return SequenceClassifierOutput(logits=self.out(summary))


def word_tokenizer(texts: Iterable[str], groups: Iterable[int], min_posts: int) -> Any:
    """Knows the words that are in at least `min_posts` groups of copies. Even an empty text has a first token."""
    seen = {(group, word) for text, group in zip(texts, groups, strict=True) for word in text.split()}
    posts = Counter(word for _, word in seen)
    common = [word for word in posts if posts[word] >= min_posts and not CONTACT.search(word)]
    common.sort(key=lambda word: (-posts[word], word))
    words = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", *common[:_MOST_WORDS]])
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", "$B [CLS] $A", [("[CLS]", 2)])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]")


transformers.AutoConfig.register(NetworkConfig.model_type, NetworkConfig)
transformers.AutoModelForSequenceClassification.register(NetworkConfig, Network)
