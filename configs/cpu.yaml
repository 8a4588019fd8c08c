# The default: minutes on two cores for 20,000 sentences. docs/commands.md says where every setting is defined.

lm:
  epochs: 1
  network: {hidden_size: 192, word_size: 96, max_words: 20000, syntax_head: true}

supervised:
  policy: null  # birnn for train-supervised, and birnn-chain for the warm start of train-policy
  network: {threshold: 0.4}

reinforce:
  max_records: 20000
  batch_size: 24
  samples: 12
  max_steps: 300
  evaluate_every: 100
  target_ratio: 0.46
  kl_weight: 0.03
  # Fluency terms vary by about 1; the others lie between 0 and 1.
  weights: {slm: 0.6, lm: 0.6, syntax: 0.3, hf: 0.3, ratio: 1, structure: 1, meaning: 1, f1: 4, judge: 4}
