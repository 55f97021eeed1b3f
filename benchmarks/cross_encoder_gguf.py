"""Convert a BERT cross-encoder, such as cross-encoder/ms-marco-MiniLM-L6-v2, for `llama-server --reranking`.

    pip install gguf safetensors
    cross_encoder_gguf.py FOLDER OUTPUT.gguf

FOLDER has the model's config.json, vocab.txt and model.safetensors.
"""

import json
import re
import sys
from pathlib import Path

import gguf
from safetensors.numpy import load_file

NAMES = {
    r"bert\.embeddings\.word_embeddings": "token_embd",
    r"bert\.embeddings\.position_embeddings": "position_embd",
    r"bert\.embeddings\.token_type_embeddings": "token_types",
    r"bert\.embeddings\.LayerNorm": "token_embd_norm",
    r"bert\.encoder\.layer\.(\d+)\.attention\.self\.([qkv])\w+": r"blk.\1.attn_\2",
    r"bert\.encoder\.layer\.(\d+)\.attention\.output\.dense": r"blk.\1.attn_output",
    r"bert\.encoder\.layer\.(\d+)\.attention\.output\.LayerNorm": r"blk.\1.attn_output_norm",
    r"bert\.encoder\.layer\.(\d+)\.intermediate\.dense": r"blk.\1.ffn_up",
    r"bert\.encoder\.layer\.(\d+)\.output\.dense": r"blk.\1.ffn_down",
    r"bert\.encoder\.layer\.(\d+)\.output\.LayerNorm": r"blk.\1.layer_output_norm",
    r"bert\.pooler\.dense": "cls",
    r"classifier": "cls.output",
}


def spelt_for_llama(token):
    """WordPiece marks the pieces that continue a word, and llama.cpp those that begin one."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else f"\u2581{token}"


def main(folder, output):
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    tokens = (folder / "vocab.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
    writer = gguf.GGUFWriter(output, "bert")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([spelt_for_llama(token) for token in tokens])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_bos_token_id(tokens.index("[CLS]"))
    writer.add_eos_token_id(tokens.index("[SEP]"))
    writer.add_sep_token_id(tokens.index("[SEP]"))
    writer.add_pad_token_id(tokens.index("[PAD]"))
    writer.add_unk_token_id(tokens.index("[UNK]"))
    for name, tensor in load_file(folder / "model.safetensors").items():
        part, _, kind = name.rpartition(".")
        for pattern, replacement in NAMES.items():
            if match := re.fullmatch(pattern, part):
                writer.add_tensor(f"{match.expand(replacement)}.{kind}", tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
