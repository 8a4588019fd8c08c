# The default: minutes on two cores for 20,000 sentences. docs/commands.md says where every setting is defined.

lm:
  epochs: 1
  network: {hidden_size: 192, word_size: 96, max_words: 20000, syntax_head: true}

supervised:
  policy: birnn
  network: {hidden_size: 96, layers: 2, threshold: 0.4}

reinforce:
  samples: 8
  max_steps: 200
  target_ratio: 0.46  # the evaluator favours short outputs, so this ends near the references' 0.43
  kl_weight: 0.1
  # Fluency terms have unit variance; the others lie between 0 and 1.
  weights: {slm: 0.6, lm: 0.6, syntax: 0.3, hf: 0.3, ratio: 1, structure: 1, meaning: 1, f1: 4}
