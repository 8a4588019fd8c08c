# The objective as the poster prints it: the plain sum R_SLM + R_CR, with R_CR = 16 x^2 (1 - x)^2.
# R_SLM is about 0.02 and R_CR about 1, so this optimises length and little else.
extends: cpu

reinforce:
  fluency: mean
  length: rcr
  batch_size: 32
  samples: 8
  max_steps: 200
  weights: {slm: 1, lm: 1, ratio: 1}
  target_ratio: 0.5
  ratio_sharpness: 4
  log_fluency: false
  standardize_fluency: false
  kl_weight: 0
  entropy_weight: 0
  select_by: last
