import torch
import transformers as hf
from subject import Subject, labels, padding_mask
from torch import randn
from transformers.models.llama import modeling_llama as llama

from shapefuzz import like

VOCABULARY = 100
TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}
TEXT = {**TINY, "vocab_size": VOCABULARY, "max_position_embeddings": 64, "use_cache": False}
GROUPED = {**TEXT, "num_key_value_heads": 2}


def text(B=2, L=7):
    return like(input_ids=labels(VOCABULARY, B, L), attention_mask=padding_mask(B, L))


def translation(B=2, L=7, T=5):
    return like(**text(B, L).kwargs, decoder_input_ids=labels(VOCABULARY, B, T))


def bart():
    sides = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in {"layers": 1, "attention_heads": 4, "ffn_dim": 48}.items()
    }
    config = hf.BartConfig(
        vocab_size=VOCABULARY, d_model=32, max_position_embeddings=64, use_cache=False, **sides
    )
    return hf.BartModel(config)


def t5():
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 1, "num_heads": 4}
    return hf.T5Model(hf.T5Config(vocab_size=VOCABULARY, use_cache=False, **sizes))


def gpt2():
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 4, "n_positions": 64}
    return hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=VOCABULARY, use_cache=False, **sizes))


def distilbert():
    sizes = {"dim": 32, "n_layers": 1, "n_heads": 4, "hidden_dim": 48}
    return hf.DistilBertModel(hf.DistilBertConfig(vocab_size=VOCABULARY, **sizes))


def wav2vec2():
    convolutions = {"conv_dim": (16, 16), "conv_stride": (5, 2), "conv_kernel": (10, 3)}
    positions = {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2}
    return hf.Wav2Vec2Model(hf.Wav2Vec2Config(**TINY, **convolutions, **positions))


def convnext():
    return hf.ConvNextModel(hf.ConvNextConfig(num_stages=2, hidden_sizes=[8, 16], depths=[1, 1]))


def rotary(B=2, H=4, K=2, L=6, D=8):
    angles = randn(B, L, D)
    return like(randn(B, H, L, D), randn(B, K, L, D), angles.cos(), angles.sin())


SUBJECTS = [
    Subject("BertModel", lambda: hf.BertModel(hf.BertConfig(**TEXT)), text),
    Subject(
        "BertForSequenceClassification",
        lambda: hf.BertForSequenceClassification(hf.BertConfig(**TEXT, num_labels=3)),
        lambda B=4, L=9: like(**text(B, L).kwargs, labels=labels(3, B)),
    ),
    Subject("RobertaModel", lambda: hf.RobertaModel(hf.RobertaConfig(**TEXT)), text),
    Subject("DistilBertModel", distilbert, text),
    Subject(
        "AlbertModel", lambda: hf.AlbertModel(hf.AlbertConfig(**TEXT, embedding_size=16)), text
    ),
    Subject("GPT2LMHeadModel", gpt2, text),
    Subject("LlamaForCausalLM", lambda: hf.LlamaForCausalLM(hf.LlamaConfig(**GROUPED)), text),
    Subject(
        "MistralModel",
        lambda: hf.MistralModel(hf.MistralConfig(**GROUPED, sliding_window=4)),
        lambda B=2, L=7: like(torch.randint(VOCABULARY, (B, L))),
    ),
    Subject("T5Model", t5, translation),
    Subject("BartModel", bart, translation),
    Subject(
        "ViTModel",
        lambda: hf.ViTModel(hf.ViTConfig(**TINY, image_size=32, patch_size=8)),
        lambda B=2: like(pixel_values=randn(B, 3, 32, 32)),
    ),
    Subject("ConvNextModel", convnext, lambda B=2, H=32, W=32: like(randn(B, 3, H, W))),
    Subject("Wav2Vec2Model", wav2vec2, lambda B=2, L=400: like(randn(B, L))),
    Subject("LlamaRMSNorm", lambda: llama.LlamaRMSNorm(32), lambda B=2, L=7: like(randn(B, L, 32))),
    Subject("apply_rotary_pos_emb", lambda: llama.apply_rotary_pos_emb, rotary),
    Subject(
        "repeat_kv", lambda: llama.repeat_kv, lambda B=2, H=2, L=6, D=8: like(randn(B, H, L, D), 4)
    ),
]
