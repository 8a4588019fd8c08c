# The sizes and learning rates of Zhao et al. (2018), for a GPU. They give no number of epochs or steps.

lm:
  epochs: 10
  batch_size: 50
  learning_rate: 2.5e-4
  linear_decay: false
  evaluate_every: 2000
  network:
    cell: rnn
    layers: 1
    hidden_size: 512
    output_size: 512
    word_size: 128
    syntax_size: 128
    max_words: 50000
    softmax_cutoffs: []
    syntax_head: false

supervised:
  policy: birnn
  evaluate_every: 2000
  learning_rate: 2.5e-4
  network:
    cell: rnn
    layers: 1
    hidden_size: 512
    word_size: 128
    syntax_size: 128
    max_words: 50000
    shapes: false
    tree_features: false
    head_states: false

reinforce:
  epochs: 1
  max_steps: null
  batch_size: 5
  learning_rate: 1.0e-5
  linear_decay: false
  evaluate_every: 2000
  target_ratio: 0.5
  fluency: mean
  length: rcr
  log_fluency: false
  standardize_fluency: true  # as in the authors' code
  kl_weight: 0
  entropy_weight: 0

# Both papers' experiments at full size, on the fetched Google data:
#   rlc compare --experiment paper --data "$(rlc fetch google)/test.jsonl" --decoder threshold --published
experiment:
  seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  systems:
    slm: {trainer: lm, seeds: [0]}
    lm: {trainer: lm, seeds: [0], settings: {network: {syntax: false}}}
    birnn: {trainer: supervised}
    evaluator-slm: {trainer: reinforce, settings: {reward: slm, slm: "@slm", init: "@birnn"}}
    evaluator-lm: {trainer: reinforce, settings: {reward: lm, slm: "@lm", init: "@birnn"}}
    ilp: {trainer: supervised, seeds: [0], settings: {policy: ilp}}
    birnn-pseudo: {trainer: supervised, settings: {labels: teacher}}
    evaluator-slm-no-references: {trainer: reinforce, settings: {reward: slm, slm: "@slm", init: "@birnn-pseudo"}}
    evaluator-lm-no-references: {trainer: reinforce, settings: {reward: lm, slm: "@lm", init: "@birnn-pseudo"}}
    seq2seq:
      trainer: supervised
      settings: &baseline
        policy: seq2seq
        learning_rate: 1.0e-3
        network: {vectors: en_core_web_md, word_size: 256, hidden_size: 256}
    lstm-par-pres: {trainer: supervised, settings: {<<: *baseline, policy: lstm-par-pres}}
    lstm-pseudo: {trainer: supervised, settings: {<<: *baseline, policy: lstm, labels: teacher}}
    wang: {trainer: supervised, settings: {<<: *baseline, policy: wang}}
    wang-ilp: {trainer: supervised, settings: {policy: wang-ilp, init: "@wang", epochs: 0}}
    slahan: {trainer: supervised, settings: {<<: *baseline, policy: slahan}}
    bert-uni:
      trainer: supervised
      settings: &bert
        policy: bert-uni
        filter: true
        learning_rate: 3.0e-5
        network: {frozen_word_embeddings: false}
    bert-bi: {trainer: supervised, settings: {<<: *bert, policy: bert-bi}}
    bert-tri: {trainer: supervised, settings: {<<: *bert, policy: bert-tri}}
    bert-bi-ss: {trainer: supervised, settings: {<<: *bert, policy: bert-bi-ss}}
    bert-tri-ss: {trainer: supervised, settings: {<<: *bert, policy: bert-tri-ss}}
    bert-bi-tf: {trainer: supervised, settings: {policy: bert-bi-tf, init: "@bert-bi", epochs: 0}}
    bert-uni-reinforce:
      trainer: reinforce
      settings: {slm: "@slm", init: "@bert-uni", batch_size: 32, max_steps: 2000, kl_weight: 0.1, target_ratio: 0.42}
