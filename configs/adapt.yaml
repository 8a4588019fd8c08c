# Adapting the bundled models to your own unlabelled text, with --init bundled. Set target_ratio to the length you want.
extends: cpu

lm:
  epochs: 3
  batch_size: 16
  learning_rate: 5.0e-4
  evaluate_every: 20

reinforce:
  reward: slm+syntax+structure+meaning
  weights: {slm: 0.1, syntax: 0.1, ratio: 2, structure: 1, meaning: 1}
  fluency: mean
  length: rcr
  batch_size: 32
  samples: 8
  evaluate_every: 50
  kl_weight: 0.02
  ratio_share: 0.25  # so that it still obeys --ratio and the limits
  max_steps: 150
