# The three algorithms, for about the same time on one core. It expects a supervised chain in runs/birnn-chain.
extends: cpu

reinforce:
  init: runs/birnn-chain
  slm: bundled
  max_records: null
  dev_sentences: 200
  evaluate_every: 1000
  select_by: last

experiment:
  seeds: [0, 1, 2]
  systems:
    reinforce: {trainer: reinforce, settings: {max_steps: 180}}
    grpo: {trainer: reinforce, settings: {algorithm: grpo, max_steps: 125}}
    best-of-k: {trainer: reinforce, settings: {algorithm: best-of-k, max_steps: 180}}
