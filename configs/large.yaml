# Rebuilds `bundled-large`: a bert-chain with styles, trained against the judge. Its model card gives the commands.
extends: cpu

supervised:
  policy: bert-chain
  network: {encoder: cross-encoder/nli-deberta-v3-xsmall, encoder_layers: [6, 9], feature_size: 256, dropout: 0.2}
  epochs: 3
  learning_rate: 1.5e-3
  evaluate_every: 1000

reinforce:
  max_records: null
  reward: slm+judge
  slm: bundled
  weights: {slm: 0.2}
  target_ratio: 0.565
  reference_price: 3.2
  price_step: 0.25
  entropy_weight: 0.1  # without it, all of a sentence's samples are soon the same
  samples: 10
  learning_rate: 5.0e-4
  max_steps: 450
  evaluate_every: 450
  dev_sentences: 300
  select_by: last
