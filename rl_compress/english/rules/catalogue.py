"""Every rule, with a sentence that it must fire on and one that it must not. The tests run both.

A hard rule is a promise about meaning, which the chain decoder keeps. The others bind the tree decoder alone.
When an output is ungrammatical, add training data, not a rule.
"""

from enum import Enum

HARD, TREE_ONLY = True, False


class Rule(Enum):
    def __init__(self, is_hard: bool, fires_on: str, spares: str) -> None:
        self.is_hard, self.fires_on, self.spares = is_hard, fires_on, spares

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")

    # Meaning
    NEGATION = HARD, "She did not sign the lease.", "She signed a few leases."
    SCOPE_OF_NEGATION = HARD, "There were no serious injuries.", "There were serious injuries."
    HEDGE = HARD, "He allegedly stole a car.", "He quickly stole a car."
    CONDITION = HARD, "The plant will close if the talks fail.", "The plant closed when the talks failed."
    TRUTH_MODIFIER = HARD, "Police seized fake passports.", "Police seized blue passports."
    RETRACTION = HARD, "He took the money, but he denies it.", "He took the money, but he regrets it."
    ATTRIBUTION = HARD, "The firm is bankrupt, according to rumours.", "The firm is bankrupt, according to its owner."
    ALTERNATIVE = HARD, "She will resign or face a vote.", "She will resign and face a vote."
    COMPARISON = HARD, "Trains are safer than cars.", "Trains are safe."
    OUTCOME = HARD, "The lock stops children from opening it.", "The lock stops thieves."
    ANNOUNCED_SUBJECT = HARD, "My uncle, he paid for it.", "In May, he paid for it."
    RANKING = HARD, "It is the largest city in Texas.", "It is a large city in Texas."
    RESTRICTION = HARD, "People who smoke die younger.", "The man who smoked died young."
    MODAL = HARD, "The drug may reduce pain.", "The drug has reduced pain."
    DOUBTED_CLAIM = HARD, "He denied that the roof leaked.", "We know that the roof leaked."
    FRAME = TREE_ONLY, "We know that the roof leaked.", "He said that the roof leaked."
    EXCEPTION = HARD, "Delete every file except the logs.", "Delete every file and the logs."
    CONSTRAINT = HARD, "Stop the pump when the tank is full.", "She stopped the pump when the tank was full."
    LIMIT = HARD, "Entry is free for children under five.", "They gave free entry to children."
    LABEL = HARD, "Warning: the floor is wet.", "We had only one aim that year: to win."
    CONTINUATION = HARD, "...unless the price falls.", "The price falls."
    EXAMPLE = HARD, "Bring a tool, e.g. a spade.", "Bring a spade."
    FULL_LIST = HARD, "It contains oats, nuts and honey.", "They sold oats, nuts and honey."

    # Names, numbers and other people's words
    QUOTATION = HARD, 'Press "Save and quit" to finish.', '"We won the cup," she said.'
    FOREIGN_TEXT = HARD, "Translate je ne sais pas into English.", "Translate the café menu into English."
    PROPORTION = HARD, "About 2 in 5 adults agree.", "It sold 25 in 1990."
    NAME = HARD, "They met Mary Smith.", "They met Mary."
    WRITTEN_WORD = HARD, "It costs $5.", "It costs five dollars."
    NUMBER = HARD, "It lost about 40 jobs.", "It lost jobs."
    MEASURE = HARD, "She left two years ago.", "She left in May."
    RATE = HARD, "It costs $12 a month.", "It took a month."
    UNIT = HARD, "It weighs 40 tonnes.", "It opened in 1990."
    RANGE = HARD, "Repairs take 5 to 10 days.", "Repairs take 10 days."
    ROLE = TREE_ONLY, "They met film director Ann Lee.", "They met Ann Lee."

    # Grammar, by the tree
    SUBJECT = TREE_ONLY, "The dog barked.", "Close the door."
    OBJECT = TREE_ONLY, "She closed the door.", "She slept."
    INDIRECT_OBJECT = TREE_ONLY, "She gave him a book.", "She wrote a book."
    PREPOSITION_OBJECT = TREE_ONLY, "She lives in Rome.", "She gave up."
    PREDICATIVE = TREE_ONLY, "She is a judge.", "She met a judge."
    AUXILIARY = TREE_ONLY, "She has left.", "She has money."
    NEGATED_HEAD = TREE_ONLY, "She did not leave.", "She did leave."
    PARTICLE = TREE_ONLY, "She gave up the job.", "She walked to the shop."
    DETERMINER = TREE_ONLY, "The dog barked.", "Dogs barked."
    PREDETERMINER = TREE_ONLY, "All the dogs barked.", "The dogs barked."
    POSSESSOR = TREE_ONLY, "Her dog barked.", "The dog barked."
    POSSESSIVE_MARK = TREE_ONLY, "The mayor's dog barked.", "Her dog barked."
    ARTICLE_FORM = TREE_ONLY, "They sold an old car.", "They sold a red car."
    CLAUSE_MARKER = TREE_ONLY, "She left because it rained.", "She said that it rained."
    QUESTION_WORD = TREE_ONLY, "She asked why he left.", "She said he left."
    CLAUSAL_COMPLEMENT = TREE_ONLY, "She wants to leave.", "She wants tea."
    NOUN_COMPLEMENT = TREE_ONLY, "They dropped plans to expand.", "They dropped the plans, which were old."
    VERB_COMPLEMENT = TREE_ONLY, "It depends on the weather.", "She slept on Monday."
    ADJECTIVE_COMPLEMENT = TREE_ONLY, "She is angry with the dog.", "She is angry."
    PARTICIPLE_COMPLEMENT = TREE_ONLY, "They found a man living in a cave.", "They found a man in a cave."
    OF_PHRASE = TREE_ONLY, "A number of shops closed.", "Shops in town closed."
    STRANDED_PREPOSITION = TREE_ONLY, "The matter was dealt with.", "He asked for tea."
    COMPOUND_PREPOSITION = TREE_ONLY, "She walked away from the house.", "She ran to the house."
    CONJUNCTION = TREE_ONLY, "They sell tea and coffee.", "They sell tea."
    PAIRED_CONJUNCTION = TREE_ONLY, "They sell both tea and coffee.", "They sell tea and coffee."
    LIST = TREE_ONLY, "They sell tea, milk and coffee.", "They sell tea and coffee."
    JOINT_SUBJECT = TREE_ONLY, "The cat and the dog are friends.", "The cat sees the dog and the owl."
    SHARED_OBJECT = TREE_ONLY, "They buy and sell shares.", "They buy bonds and sell shares."

    # Grammar, by word order
    ONE_PHRASE = TREE_ONLY, "She left on Monday morning.", "She left on Monday."
    NOUN_COMPOUND = TREE_ONLY, "They sang the word hallelujah twice.", "They sang the word twice."
    NEAREST_VERB = (
        TREE_ONLY,
        "He left the job that he loved because he was ill, if he is honest.",
        "He left if he could.",
    )
