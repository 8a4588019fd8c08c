"""From the scores of a policy to the best selection of words that obeys the guards."""
