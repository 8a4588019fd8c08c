"""The systems that Zhao et al. (2018) and Puzikov (2021) compare with."""
