"""The evaluator: a syntax-aware language model, its pretraining and scoring."""
