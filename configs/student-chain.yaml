# Distils a chain policy into one that needs no parser. It rebuilds `bundled-student`, whose model card gives the commands.
extends: bundled

supervised:
  policy: student-chain
  batch_size: 48
  network: {gap_size: 32, max_words: 22000, vectors: en_core_web_md, dropout: 0.1, word_dropout: 0.05}
  epochs: 3
  dev_sentences: 500
