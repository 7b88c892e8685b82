# @package _group_
# Bengio's feed-forward model, for the language_model recipe.
_name: feed_forward_lm
context_tokens: 4
direct_connections: false
decoder_embed_dim: 128
decoder_hidden_size: 256
dropout: 0.2
