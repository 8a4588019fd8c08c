# Rebuilds the policy `bundled-1`, a tagger for news. Its model card gives the commands.
extends: cpu

supervised:
  policy: birnn
  network:
    hidden_size: 128
    word_size: 96
    max_words: 24000
    min_count: 5
    dropout: 0.1
    word_dropout: 0.08
    reads_ratio: true
  ratio_share: 0.35
  epochs: 2
  batch_size: 64
  weight_decay: 0.05
  evaluate_every: 1000

reinforce:
  max_records: null
  fluency: mean
  length: rcr
  reward: slm+syntax+structure+meaning+f1
  weights: {slm: 0.1, syntax: 0.2, ratio: 0.3, structure: 1, meaning: 1, f1: 8}
  target_ratio: 0.42
  ratio_share: 0.25
  kl_weight: 0.15
  max_steps: 700
  batch_size: 48
  samples: 6
  learning_rate: 2.0e-4
  evaluate_every: 100
