# Every system of docs/results.md, at a size that two cores can train. docs/results.md has the commands.
# It expects the two evaluators in runs/slm and runs/lm.
extends: cpu

reinforce:  # the poster's form, scaled
  max_records: null
  fluency: mean
  length: rcr
  kl_weight: 0.1
  batch_size: 32
  samples: 8
  max_steps: 200
  evaluate_every: 50

experiment:
  seeds: [0]
  systems:
    birnn: {trainer: supervised, seeds: [0, 1, 2]}
    evaluator-slm:
      trainer: reinforce
      seeds: [0, 1, 2]
      settings: {reward: slm, slm: runs/slm, init: "@birnn"}
    evaluator-lm:
      trainer: reinforce
      seeds: [0, 1, 2]
      settings: {reward: lm, slm: runs/lm, init: "@birnn"}

    # With no references at all.
    ilp:
      trainer: supervised
      settings: {policy: ilp, network: &teacher {headline: true, shortest: 9, longest: 11, aside_factor: 0.02}}
    birnn-pseudo: {trainer: supervised, settings: {labels: teacher, teacher_network: *teacher, epochs: 2}}
    evaluator-slm-no-references:
      trainer: reinforce
      settings: {reward: slm, slm: runs/slm, init: "@birnn-pseudo"}
    evaluator-lm-no-references:
      trainer: reinforce
      settings: {reward: lm, slm: runs/lm, init: "@birnn-pseudo"}

    # The papers' baselines.
    seq2seq:
      trainer: supervised
      settings: {policy: seq2seq, epochs: 3, network: {vectors: en_core_web_md}}
    lstm-par-pres:
      trainer: supervised
      settings: {policy: lstm-par-pres, epochs: 3, network: {vectors: en_core_web_md, hidden_size: 96}}
    lstm-pseudo:
      trainer: supervised
      settings: {policy: lstm, labels: teacher, epochs: 2, network: {vectors: en_core_web_md, hidden_size: 96}}
    wang:
      trainer: supervised
      settings: {policy: wang, epochs: 3, network: {vectors: en_core_web_md, threshold: 0.4}}
    wang-ilp: {trainer: supervised, settings: {policy: wang-ilp, init: "@wang", epochs: 0}}
    slahan:
      trainer: supervised
      settings: {policy: slahan, epochs: 3, network: {vectors: en_core_web_md}}

    # One fine-tuned encoder, and history heads on its cached features.
    bert-uni:
      trainer: supervised
      settings:
        policy: bert-uni
        epochs: 1
        learning_rate: 2.5e-4
        evaluate_every: 1000
        dev_sentences: 500
        network: {encoder: sentence-transformers/all-MiniLM-L6-v2, threshold: 0.4}
    bert-bi:
      trainer: supervised
      settings: &head
        policy: bert-bi
        epochs: 2
        max_sentences: 8000
        learning_rate: 1.0e-3
        dev_sentences: 500
        network: {encoder: "@bert-uni", frozen_layers: all, threshold: 0.4}
    bert-tri: {trainer: supervised, settings: {<<: *head, policy: bert-tri}}
    bert-bi-ss: {trainer: supervised, settings: {<<: *head, policy: bert-bi-ss}}
    bert-tri-ss: {trainer: supervised, settings: {<<: *head, policy: bert-tri-ss}}
    bert-bi-tf: {trainer: supervised, settings: {policy: bert-bi-tf, init: "@bert-bi", epochs: 0}}
    bert-uni-reinforce:
      trainer: reinforce
      settings:
        slm: runs/slm
        init: "@bert-uni"
        network: {frozen_layers: 4}
        learning_rate: 5.0e-5
        max_steps: 100
        evaluate_every: 100
        dev_sentences: 500
    bert-bi-reinforce:
      trainer: reinforce
      settings:
        slm: runs/slm
        init: "@bert-bi"
        learning_rate: 3.0e-4
        max_steps: 100
        max_sentences: 8000
        dev_sentences: 500
    bert-base:
      trainer: supervised
      settings:
        policy: bert-uni
        epochs: 1
        batch_size: 16
        max_sentences: 800
        dev_sentences: 50
        learning_rate: 1.5e-4
        network: {frozen_layers: 6, threshold: 0.4}
