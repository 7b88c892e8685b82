# @package _group_
# A tanh RNN, for the language_model recipe.
_name: rnn_lm
decoder_embed_dim: 128
decoder_hidden_size: 256
dropout: 0.2
