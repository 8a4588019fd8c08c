# A bert-chain with styles, trained against the judge. docs/results.md has the commands.
extends: cpu

supervised:
  policy: bert-chain
  network: {dropout: 0.2}
  epochs: 3
  learning_rate: 1.5e-3
  evaluate_every: 690

reinforce:
  reward: slm+judge
  slm: bundled
  weights: {slm: 0.2}
  target_ratio: 0.545
  reference_price: 3.2
  price_step: 0.25
  entropy_weight: 0.1  # without it, all of a sentence's samples are soon the same
  samples: 10
  learning_rate: 5.0e-4
  max_steps: 650
  evaluate_every: 325
  dev_sentences: 300
  select_by: last
