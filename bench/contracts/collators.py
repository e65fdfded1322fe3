"""The collators of transformers, PyTorch Geometric and MONAI."""

from functools import partial

import tokenizers
import torch
import transformers
from monai.data import pad_list_data_collate
from subject import Fault, Subject
from torch_geometric.data import Batch, Data

import shapefuzz as sf

PAD = 1


def tokenizer(side="right"):
    words = tokenizers.models.WordLevel({str(word): word for word in range(50)}, unk_token="0")
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer(words), pad_token=str(PAD), padding_side=side
    )


IDS = "input_ids: i64[L] in 0..<50"
TEXT = {"lists": True, "mask": "attention_mask", "pad_value": {"input_ids": PAD, "labels": -100}}

with_padding = transformers.DataCollatorWithPadding(tokenizer())
for_tokens = transformers.DataCollatorForTokenClassification(tokenizer("left"))
for_seq2seq = transformers.DataCollatorForSeq2Seq(tokenizer(), pad_to_multiple_of=8)
for_language = transformers.DataCollatorForLanguageModeling(tokenizer("left"), mlm=False)
flattening = transformers.DataCollatorWithFlattening(
    return_flash_attn_kwargs=True, return_seq_idx=True
)
pad_images = partial(pad_list_data_collate, method="end")


def drops(collate, key, without, having):
    return Fault(
        f'drops "{key}" from the whole batch if the first sample lacks it',
        "refuses_invalid refusal: dropped",
        lambda: dict(collate([without, having])).get(key) is None,
    )


def drops_labels(collate, key, value):
    return drops(collate, "labels", {"input_ids": [0]}, {"input_ids": [0], key: value})


def pads_in_place():
    samples = [{"image": torch.zeros(1, 1, 1)}, {"image": torch.zeros(1, 1, 2)}]
    pad_images(samples)
    return samples[0]["image"].shape != (1, 1, 1)


ONE = torch.zeros(1, 1, 1)
masks_real_tokens = Fault(
    "a real token that equals the pad token gets the label -100",
    'matches_reference data: "labels": got -100, want 1 ',
    lambda: for_language([{"input_ids": [PAD]}])["labels"].item() == -100,
)

SUBJECTS = [
    Subject(
        "transformers",
        "DataCollatorWithPadding",
        sf.collate(with_padding, fields=f"{IDS}; label: i64[]", keys={"labels": "label"}, **TEXT),
        [drops_labels(with_padding, "label", 0)],
    ),
    Subject(
        "transformers",
        "DataCollatorForTokenClassification",
        sf.collate(for_tokens, fields=f"{IDS}; labels: i64[L]", left_padding=True, **TEXT),
        [drops_labels(for_tokens, "labels", [0])],
    ),
    Subject(
        "transformers",
        "DataCollatorForSeq2Seq",
        sf.collate(for_seq2seq, fields=f"{IDS}; labels: i64[T]", multiples=8, **TEXT),
        [drops_labels(for_seq2seq, "labels", [0])],
    ),
    Subject(
        "transformers",
        "DataCollatorForLanguageModeling",
        sf.collate(
            for_language, fields=IDS, keys={"labels": "input_ids"}, left_padding=True, **TEXT
        ),
        [masks_real_tokens],
    ),
    Subject(
        "transformers",
        "DataCollatorWithFlattening",
        sf.collate(
            flattening,
            fields=IDS,
            empty_samples="none",
            concatenates=True,
            offsets="cu_seq_lens_q",
            sample_index="seq_idx",
            positions="position_ids",
        ),
    ),
    Subject(
        "torch-geometric",
        "Batch.from_data_list",
        sf.collate(
            Batch.from_data_list,
            fields="x: f32[N,D]; edge_index: i64[2,E] in 0..<N; edge_attr: f32[E,2]; y: i64[1]",
            sample=Data,
            concatenates=True,
            offsets="ptr",
            sample_index="batch",
        ),
        [drops(Batch.from_data_list, "y", Data(x=ONE[0]), Data(x=ONE[0], y=ONE[0, 0]))],
    ),
    Subject(
        "monai",
        "pad_list_data_collate",
        sf.collate(
            pad_images,
            fields="image: f32[2,H,W]; label: i64[1,H,W]",
            ragged="any_axis",
            empty_samples="none",
        ),
        [
            drops(pad_images, "image", {"label": ONE}, {"label": ONE, "image": ONE}),
            Fault(
                "puts the padded images into the caller's samples",
                "inputs_unchanged",
                pads_in_place,
            ),
        ],
    ),
]
