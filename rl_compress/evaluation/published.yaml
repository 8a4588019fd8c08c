# Published figures on the Google test set. None of them was measured by this project.
- {system: Seq2seq with attention, f1: 0.717, ratio: 0.34, source: Zhao et al. 2018}
- {system: LSTM+PAR+PRES, f1: 0.820, ratio: 0.38, source: "Filippova et al. 2015, as cited by Puzikov 2021"}
- {system: BiLSTM with ILP, f1: 0.800, ratio: 0.43, source: "Wang et al. 2017, as cited by Puzikov 2021"}
- {system: LSTMs, f1: 0.848, ratio: 0.40, source: Zhao et al. 2018}
- {system: Evaluator-LM, f1: 0.850, ratio: 0.41, source: Zhao et al. 2018}
- {system: Evaluator-SLM, f1: 0.851, ratio: 0.39, source: Zhao et al. 2018}
- {system: SLAHAN, f1: 0.855, ratio: 0.407, source: "Kamigaito and Okumura 2020, as cited by Puzikov 2021"}
- {system: BERTUni, f1: 0.857, ratio: 0.413, source: Puzikov 2021}
