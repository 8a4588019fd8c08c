reinforce:
  data:
  - sentences.txt
  max_steps: 2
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
  slm: bundled
  samples: 8
  kl_weight: 0.1
supervised:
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
  seed: 0
  epochs: 2
  policy: birnn
  network:
    hidden_size: 2
    layers: 1
    threshold: 0.4
    word_size: 2
    syntax_size: 2
    tree_features: false
