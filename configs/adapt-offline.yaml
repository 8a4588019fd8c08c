# `adapt` without the judge, whose encoder is a download. It learns the length that your text wants, and little else.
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
