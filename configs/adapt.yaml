# Adapting the bundled models to your own unlabelled text, with --init bundled. Set target_ratio to the length you want.
extends: cpu

lm:
  epochs: 3
  batch_size: 16
  learning_rate: 5.0e-4
  evaluate_every: 20

reinforce:
  reward: slm
  target_ratio: 0.55
  price_step: 0.25
  kl_weight: 0.05
  evaluate_every: 50
  max_steps: 150
