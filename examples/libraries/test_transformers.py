"""The collators of transformers."""

from importlib import import_module

import numpy as np
import pytest
import torch

import shapefuzz as sf

PAD, MASK, LONGEST = 1, 2, 16
IDS = "input_ids: i64[L] in 0..<50"
TEXT = {"lists": True, "mask": "attention_mask", "pad_value": {"input_ids": PAD, "labels": -100}}
#: Tokens that are not special.
ROWS = "rows: list[i64[~L] in 3..<50, N]; N in 1..4"
FORMATS = 'tensors: "pt"|"np"'


@pytest.fixture
def collators():
    return import_module("transformers.data.data_collator")


@pytest.fixture(params=["right", "left"])
def tokenizer(request):
    tokenizers = import_module("tokenizers")
    words = tokenizers.models.WordLevel({str(word): word for word in range(50)}, unk_token="0")
    splitter = tokenizers.Tokenizer(words)
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return import_module("transformers").PreTrainedTokenizerFast(
        tokenizer_object=splitter,
        pad_token=str(PAD),
        mask_token=str(MASK),
        padding_side=request.param,
        model_max_length=LONGEST,
    )


right_only = pytest.mark.parametrize("tokenizer", ["right"], indirect=True)

PADDING = {
    "WithPadding": {"fields": f"{IDS}; label: i64[]", "keys": {"labels": "label"}},
    "ForTokenClassification": {"fields": f"{IDS}; labels: i64[L]"},
    "ForSeq2Seq": {"fields": f"{IDS}; labels: i64[T]"},
}


@pytest.mark.parametrize("name", PADDING)
def test_padding(collators, tokenizer, name):
    collator = getattr(collators, f"DataCollator{name}")(tokenizer, pad_to_multiple_of=8)
    left = tokenizer.padding_side == "left"
    contract = sf.collate(collator, multiples=8, left_padding=left, **PADDING[name], **TEXT)
    sf.check(contract.only("matches_reference", "inputs_unchanged"))


@right_only
def test_missing_field(collators, tokenizer):
    collator = collators.DataCollatorWithPadding(tokenizer)
    sf.check(sf.collate(collator, **PADDING["WithPadding"], **TEXT).only("refuses_invalid"))


def test_flattening(collators):
    contract = sf.collate(
        collators.DataCollatorWithFlattening(return_flash_attn_kwargs=True, return_seq_idx=True),
        fields=IDS,
        empty_samples="none",
        concatenates=True,
        offsets="cu_seq_lens_q",
        sample_index="seq_idx",
        positions="position_ids",
    )
    sf.check(contract.only("matches_reference", "inputs_unchanged"))


def test_default_labels(collators):
    """By the docs a label is "a single value (int or float) per object", as JSON gives it."""

    def keeps_them(halves, tensors):
        labels = [half // 2 if half % 2 == 0 else half / 2 for half in halves.tolist()]
        batch = collators.default_data_collator([{"label": one} for one in labels], tensors)
        assert batch["labels"].tolist() == labels

    sf.check(keeps_them, f"halves: i64[N] in 0..10; N in 1..5; {FORMATS}")


@right_only
def test_seq2seq_to_max_length(collators, tokenizer):
    """Without `max_length`, the docs pad to the model's."""

    def pads_both(rows, max_length, tensors):
        collator = collators.DataCollatorForSeq2Seq(tokenizer, None, "max_length", max_length)
        samples = [{"input_ids": row.tolist(), "labels": row.tolist()} for row in rows]
        batch = collator(samples, tensors)
        wanted = len(rows), max_length or LONGEST
        assert batch["input_ids"].shape == batch["labels"].shape == wanted

    sf.check(pads_both, f"{ROWS}; L in 1..8; max_length: optional[int in 8..20]; {FORMATS}")


def padded(rows, tokenizer):
    side = tokenizer.padding_side
    return torch.nn.utils.rnn.pad_sequence(rows, True, PAD, padding_side=side)


def assert_labels_restore(batch, wanted):
    ids, labels = torch.as_tensor(batch["input_ids"]), torch.as_tensor(batch["labels"])
    assert torch.where(labels == -100, ids, labels).tolist() == wanted.tolist()
    assert (labels[wanted == PAD] == -100).all()


def test_causal_language_modeling(collators, tokenizer):
    def restores(rows, as_dicts, tensors):
        sf.assume(any(map(len, rows)))
        samples = [{"input_ids": row.tolist()} if as_dicts else row.tolist() for row in rows]
        batch = collators.DataCollatorForLanguageModeling(tokenizer, mlm=False)(samples, tensors)
        assert_labels_restore(batch, padded(rows, tokenizer))

    sf.check(restores, f"{ROWS}; L in 0..8; as_dicts: bool; {FORMATS}")


@right_only
def test_masked_language_modeling(collators, tokenizer):
    def restores(rows, masked, random, tensors):
        shares = {"mask_replace_prob": masked / 10, "random_replace_prob": random / 10}
        collator = collators.DataCollatorForLanguageModeling(tokenizer, **shares)
        batch = collator([row.tolist() for row in rows], tensors)
        assert_labels_restore(batch, padded(rows, tokenizer))

    shares = "masked: int in 0..10; random: int in 0..10; where masked + random <= 10"
    sf.check(restores, f"{ROWS}; L in 1..8; {shares}; {FORMATS}")


@right_only
def test_whole_word_masking(collators, tokenizer):
    def restores(rows, tensors):
        texts = [" ".join(map(str, row.tolist())) for row in rows]
        samples = [tokenizer(text, return_offsets_mapping=True) for text in texts]
        options = {"whole_word_mask": True, "mask_replace_prob": 1, "random_replace_prob": 0}
        batch = collators.DataCollatorForLanguageModeling(tokenizer, **options)(samples, tensors)
        assert batch["labels"].shape[0] == len(rows)

    sf.check(restores, f"{ROWS}; L in 1..8; {FORMATS}")


@right_only
def test_permutation_language_modeling(collators, tokenizer):
    """At a probability of 1, each span is its own context, so the spans cover the row."""

    def masks_everything(ids, longest, tensors):
        collator = collators.DataCollatorForPermutationLanguageModeling(tokenizer, 1.0, longest)
        assert np.asarray(collator(ids.tolist(), tensors)["labels"]).tolist() == ids.tolist()

    signature = "ids: i64[B,2*L] in 3..<50; longest: int in 1..5; B in 1..3; L in 1..8"
    sf.check(masks_everything, f"{signature}; {FORMATS}")


@right_only
def test_multiple_choice(collators, tokenizer):
    def pads_each_choice(rows, tensors):
        samples = [{"input_ids": [row.tolist(), row[:1].tolist()], "label": 0} for row in rows]
        batch = collators.DataCollatorForMultipleChoice(tokenizer, return_tensors=tensors)(samples)
        assert batch["input_ids"][:, 0].tolist() == padded(rows, tokenizer).tolist()

    sf.check(pads_each_choice, f"{ROWS}; L in 1..8; {FORMATS}")
