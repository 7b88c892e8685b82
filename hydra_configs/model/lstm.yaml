# @package _group_
# fairseq's LSTM, for the language_model recipe. Under hydra it has no defaults, so all are here.
_name: lstm_lm
decoder_layers: 1
decoder_embed_dim: 128
decoder_hidden_size: 256
decoder_out_embed_dim: 256
dropout: 0.2
decoder_dropout_in: ${model.dropout}
decoder_dropout_out: ${model.dropout}
share_decoder_input_output_embed: false
residuals: false
decoder_embed_path: null
max_target_positions: 100000
criterion: cross_entropy
base_layers: 0
