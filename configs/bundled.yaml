# Distils a chain policy into one that makes its own parse. It rebuilds the bundled evaluator and policy, whose model
# cards give the commands.
extends: large

supervised:
  policy: parsing-chain
  labels: mixed
  teacher: bundled-large
  network:
    {word_size: 96, hidden_size: 128, gap_size: 40, max_words: 26000, vectors: en_core_web_md, dropout: 0.1, word_dropout: 0.05}
  epochs: 1
  batch_size: 64
  learning_rate: 5.0e-3
  evaluate_every: 1000
  dev_sentences: 1000

reinforce:
  entropy_weight: 0.2
  reference_price: 3.4
  target_ratio: 0.56
