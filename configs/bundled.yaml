# Rebuilds the bundled evaluator and policy. Their model cards give the commands.
extends: large

supervised:
  policy: birnn-chain
  network: {dropout: 0.1}
  epochs: 1
  batch_size: 48
  learning_rate: 1.5e-3
  evaluate_every: 1000

reinforce:
  entropy_weight: 0.2
  reference_price: 3.4
  target_ratio: 0.56
