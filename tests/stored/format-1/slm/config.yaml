lm:
  data:
  - corpus
  dev: []
  read:
    format: null
    text_field: null
    reference_fields: []
    label_files: []
    encoding: utf-8
    read_references: true
  parser: en_core_web_sm
  filter: false
  max_sentences: null
  dev_sentences: 1000
  init: null
  seed: 0
  epochs: 3
  max_steps: null
  batch_size: 64
  learning_rate: 0.004
  warmup_share: 0.02
  linear_decay: true
  weight_decay: 0.0
  max_gradient_norm: 1.0
  log_every: 10
  evaluate_every: 500
  network:
    syntax: true
    bidirectional: true
    syntax_head: true
    cell: lstm
    layers: 1
    hidden_size: 4
    output_size: 4
    word_size: 2
    syntax_size: 2
    max_words: 20000
    min_count: 2
    softmax_cutoffs:
    - 1000
    - 5000
    dropout: 0.0
