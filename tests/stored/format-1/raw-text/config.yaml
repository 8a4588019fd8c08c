reinforce:
  data:
  - sentences.txt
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
  init: random
  seed: 0
  epochs: 100
  max_steps: 3
  batch_size: 32
  learning_rate: 0.0005
  warmup_share: 0.02
  linear_decay: true
  weight_decay: 0.0
  max_gradient_norm: 1.0
  log_every: 10
  evaluate_every: 50
  reward: slm
  weights:
    slm: 0.6
    lm: 0.6
    syntax: 0.3
    hf: 0.3
    ratio: 1.0
    structure: 1.0
    meaning: 1.0
    f1: 4.0
  target_ratio: 0.46
  ratio_sharpness: 4.0
  policy: null
  network:
    hidden_size: 2
    layers: 1
    word_size: 2
    syntax_size: 2
    tree_features: false
  slm: bundled
  samples: 8
  baseline: leave-one-out
  log_fluency: true
  standardize_fluency: true
  entropy_weight: 0.001
  kl_weight: 0.1
  ratio_share: 0.0
  select_by: reward
