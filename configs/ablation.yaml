# What each reward term adds to `slm`, from one supervised start. docs/results.md has the commands.
# It expects that start in runs/birnn, and the evaluator in runs/slm.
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
  init: runs/birnn
  slm: runs/slm

experiment:
  systems:
    slm: {trainer: reinforce}
    slm+syntax: {trainer: reinforce, settings: {reward: slm+syntax}}
    slm+structure: {trainer: reinforce, settings: {reward: slm+structure}}
    slm+meaning: {trainer: reinforce, settings: {reward: slm+meaning}}
    slm+f1: {trainer: reinforce, settings: {reward: slm+f1}}
    all-of-these: {trainer: reinforce, settings: {reward: slm+syntax+structure+meaning+f1}}
    slm+hf:  # a tenth of the episodes: the judge is a hundred times the evaluator's cost
      trainer: reinforce
      settings:
        reward: slm+hf:distilbert/distilgpt2
        max_steps: 80
        batch_size: 8
        evaluate_every: 80
        dev_sentences: 200
