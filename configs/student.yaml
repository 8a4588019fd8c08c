# Distils a policy into a tagger that needs no parser. It rebuilds bundled-student-1, whose model card gives the command.
extends: cpu

supervised:
  policy: student
  labels: teacher
  teacher: bundled-1
  teacher_decoder: tree  # the student has no guards of its own, so it learns their effect
  network: {hidden_size: 64, word_size: 64, max_words: 22000, min_count: 5, dropout: 0.05, word_dropout: 0.04, threshold: 0.5}
  epochs: 1
  batch_size: 48
  learning_rate: 5.0e-3
  evaluate_every: 1000
