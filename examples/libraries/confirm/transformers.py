"""Each finding in transformers, without shapefuzz."""

import random

import pytest
import tokenizers
import transformers
from transformers.data import data_collator as collators


def tokenizer(side="right"):
    words = tokenizers.models.WordLevel({str(word): word for word in range(9)}, unk_token="0")
    splitter = tokenizers.Tokenizer(words)
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    options = {"pad_token": "1", "mask_token": "2", "padding_side": side, "model_max_length": 16}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, **options)


def test_labels_truncated():
    collate = collators.default_data_collator
    assert collate([{"label": 0}, {"label": 0.5}])["labels"].tolist() == [0, 0]
    assert collate([{"label": 0.5}, {"label": 0}])["labels"].tolist() == [0.5, 0]


def test_seq2seq_model_max_length():
    collate = collators.DataCollatorForSeq2Seq(tokenizer(), padding="max_length")
    batch = collate([{"input_ids": [3], "labels": [3]}])
    assert (batch["input_ids"].shape, batch["labels"].shape) == ((1, 16), (1, 1))


def test_left_padding_empty_row():
    collate = collators.DataCollatorForLanguageModeling(tokenizer("left"), mlm=False)
    assert collate([{"input_ids": []}, {"input_ids": [3]}])["input_ids"].tolist() == [[1], [3]]
    with pytest.raises(RuntimeError):
        collate([[], [3]])


def test_shares_that_sum_to_one():
    shares = {"mask_replace_prob": 0.8, "random_replace_prob": 0.2}
    collate = collators.DataCollatorForLanguageModeling(tokenizer(), **shares)
    collate([[3]], "pt")
    with pytest.raises(ValueError, match="p > 1"):
        collate([[3]], "np")


def test_whole_word_ragged():
    words = tokenizer()
    collate = collators.DataCollatorForLanguageModeling(words, whole_word_mask=True)
    with pytest.raises(ValueError, match="offset_mapping"):
        collate([words(text, return_offsets_mapping=True) for text in ("3", "3 4")])


def test_permutation_spans():
    random.seed(0)
    collate = collators.DataCollatorForPermutationLanguageModeling(tokenizer(), 1.0, 1)
    assert (collate([[3] * 64], "np")["labels"] == -100).any()
    assert (collate([[3] * 64], "pt")["labels"] == 3).all()


def test_multiple_choice_numpy():
    collate = collators.DataCollatorForMultipleChoice(tokenizer(), return_tensors="np")
    with pytest.raises(AttributeError, match="numpy_call"):
        collate([{"input_ids": [[3], [4]], "label": 0}])


def test_missing_field():
    collate = collators.DataCollatorWithPadding(tokenizer())
    assert "labels" not in collate([{"input_ids": [3]}, {"input_ids": [3], "label": 0}])
