# Tiny networks and few steps: the whole pipeline in about a minute. It shows the steps, and is not a good model.

lm:
  epochs: 20
  max_steps: 200
  batch_size: 16
  evaluate_every: 20
  network: {hidden_size: 64, output_size: 64, word_size: 32, syntax_size: 16, max_words: 3000, dropout: 0.2}

supervised:
  policy: null
  epochs: 25
  max_steps: 300
  batch_size: 16
  evaluate_every: 25
  learning_rate: 0.005
  network: {hidden_size: 48, layers: 1, word_size: 16, syntax_size: 16, threshold: 0.4}

reinforce:
  max_steps: 60
  batch_size: 16
  evaluate_every: 10
  log_every: 2
  target_ratio: 0.5
  weights: {slm: 0.3, lm: 0.3, syntax: 0.3, hf: 0.3, f1: 4}
