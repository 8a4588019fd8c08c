"""Ways to train a policy: on labels, or by reinforcement learning."""
