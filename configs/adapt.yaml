# Adapting the bundled models to your own unlabelled text, with --init bundled. Set target_ratio to the length you want.
extends: adapt-offline

reinforce:
  reward: slm+judge
  weights: {slm: 0.2}
  reference_price: 3.4
  entropy_weight: 0.1
  kl_weight: 0.03
  learning_rate: 6.0e-4
  max_steps: 400
  evaluate_every: 100
  select_by: last
