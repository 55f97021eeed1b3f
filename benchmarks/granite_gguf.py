"""Convert ibm-granite/granite-3.3-2b-instruct for llama-server, where its GGUF files cannot be downloaded.

    pip install gguf
    granite_gguf.py FOLDER OUTPUT.gguf && llama-quantize OUTPUT.gguf SMALLER.gguf Q4_K_M

FOLDER has the model's config.json, tokenizer files and safetensors.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy


def tensors_in(file):
    """numpy has no bfloat16, which is the upper half of a float32."""
    data = numpy.memmap(file, numpy.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            halves = data[start + first : start + last].view("<u2").reshape(entry["shape"])
            yield name, (halves.astype("<u4") << 16).view("<f4")


def interleaved(weights, heads):
    """Transformers rotates the two halves of a head, and llama.cpp neighbouring pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tokenizer(writer, folder, config):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()} | added
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("refact")
    writer.add_token_list([tokens[number] for number in numbers])
    writer.add_token_types([gguf.TokenType.CONTROL if n in added else gguf.TokenType.NORMAL for n in numbers])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])


def main(folder, output):
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(output, "granite", use_temp_file=True)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
    add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for file in sorted(folder.glob("*.safetensors")):
        for name, weights in tensors_in(file):
            if heads := rotated.get(name.split(".")[-2]):
                weights = interleaved(weights, heads)
            stored = weights.astype("<f2") if weights.ndim > 1 else weights
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
