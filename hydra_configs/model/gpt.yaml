# @package _group_
# fairseq's transformer as a small GPT, for the language_model recipe. Unlike the original GPT, it
# has LayerNorm before each sublayer.
_name: transformer_lm
decoder_layers: 2
decoder_embed_dim: 128
decoder_input_dim: ${model.decoder_embed_dim}
decoder_output_dim: ${model.decoder_embed_dim}
decoder_ffn_embed_dim: 512
decoder_attention_heads: 4
decoder_normalize_before: true
decoder_learned_pos: true
share_decoder_input_output_embed: true
activation_fn: gelu
dropout: 0.2
