# The word lists behind the rules. To add to them, write a file with the same keys and pass it with --guards.
# Entries are separated by commas, are in lower case, and may be phrases. A * adds the regular endings: claim* also
# matches claims, claimed and claiming.

# A kept predicate keeps these.
negations: >
  not, n't, never, no, none, nobody, no one, nothing, nowhere, neither, nor, without, hardly, scarcely, barely, rarely,
  seldom, no longer, far from, anything but, few, zero, non, unable, unlikely, by no means, yet to,
  instead of, rather than

# These stay with the word that they modify.
truth_modifiers: >
  nearly, almost, former, formerly, ex, onetime, one-time, then, erstwhile, retired, ousted, outgoing, incoming, future,
  fake, faked, false, falsely, bogus, phony, phoney, sham, counterfeit, forged, mock, toy, replica, imitation, dummy,
  artificial, simulated, fictional, fictitious, imaginary, virtual, pretend, so-called, self-styled, self-proclaimed,
  self-described, would-be, aspiring, alleged, suspected, accused, purported, supposed, presumed, apparent, rumored,
  rumoured, reported, unconfirmed, unproven, unfounded, baseless, attempted, failed, foiled, aborted, botched,
  unsuccessful, unsuccessfully, possible, potential, probable, likely, prospective, hypothetical, proposed, planned,
  expected, projected, estimated, draft, tentative, tentatively, provisional, provisionally, conditional, conditionally,
  suspended, deputy, vice, acting, interim, assistant, shadow, honorary, partial, partly, partially, half, mostly, largely,
 
  temporarily, briefly, wrongly, wrongfully, mistakenly, erroneously, incorrectly, accidentally, jokingly, too, less,
  least, fewer, only, little, minus, negative, anti, initially, originally, previously, sometimes, occasionally,
  usually, virtually, practically, narrowly, roughly, approximately, up to, at least, at most, more than, less than,
  poorly, badly, insufficient, inadequate, illegal, illegally, wrong, average, maximum, minimum

# These make the whole claim uncertain, so its predicate keeps them.
hedges: >
  allegedly, reportedly, supposedly, purportedly, apparently, seemingly, ostensibly, presumably, possibly, probably,
  potentially, perhaps, maybe, arguably, conceivably, hopefully, theoretically, hypothetically, otherwise, in theory, on paper,
  in principle, in his dream, in her dream, in vain, at first glance

# A claim keeps the clause or phrase that one of these opens.
conditions: >
  if, unless, provided that, providing that, assuming, supposing, as long as, so long as, on condition,
  on the condition, in case, in the event, until, till, except, excepting, excluding, barring, pending, subject to,
  depending on, contingent on, but for, apart from, other than, only when, only after, only once

# Under a negation, dropping one of these would deny more than the source does.
negation_limits: >
  always, necessarily, just, yet, fully, entirely, completely, totally, wholly, quite, very, immediately, directly,
  often, really, exactly, solely, merely, simply, all, much, many, anymore, again, alone, enough, well, because, longer,
  significantly, seriously, publicly, formally, officially, currently

# Only what these verbs report may stand alone, as in "officials said".
neutral_reporting: >
  say, says, said, saying, tell, tells, told, announce*, report*, confirm*, state*, reveal*, add*, note*, explain*,
  disclose*, indicate*, rule*,
  show*, shown, find*, found, learn*, learnt, inform*, acknowledge*, admit*, admitted, declare*, write*, wrote,
  hear*, heard, understand*, understood, emphasize*, emphasise*, reiterate*, unveil*, decide*,
  realize*, realise*, estimate*, observe*, discover*, determine*

# What one of these introduces is not asserted, so it keeps them: "failed to reach", "accused of stealing".
doubting_frames: >
  deny, denies, denied, denying, claim*, allege*, accuse*, suspect*, doubt*, dispute*, pretend*, imagine*, suppose*, dream*,
  wish*, hope*, fear*, fail*, refuse*, decline*, forget*, forgot, forgotten, neglect*, prevent*, avoid*, stop*, stopped,
  ban*, banned, forbid*, forbade, forbidden, prohibit*, threaten*, promise*, vow*, pledge*, intend*, expect*, predict*,
  urge*, demand*, wonder*, lie, lied, lying, joke*, rumor*, rumour*, myth*, false, untrue, unlikely, unclear, impossible

# Someone else's opinion keeps these, and its holder.
opinion_frames: >
  think*, thought, believe*, feel*, felt, argue*, insist*, maintain*, contend*, assert*, warn*, complain*, boast*, worry,
  worries, worried, speculate*, assume*, reckon*, guess*

# What a source of this kind says is not passed on as fact.
doubtful_sources: >
  rumor*, rumour*, gossip, legend*, myth*, hoax*, conspiracy, tabloid*, critic*, opponent*, skeptic*, sceptic*,
  prosecutor*, prosecution, plaintiff*, accuser*, lawsuit*, suit, complaint*, indictment*, allegation*, claim*,
  speculation, propaganda, some, unconfirmed, unverified, satire, satirical, joke*, liar*, scammer*,
  blogger*, rival*, opposition, activist*, pundit*, troll*

# A clause with one of these takes back what the rest of the sentence says.
retractions: >
  deny, denies, denied, denial, false, untrue, not true, wrong, lie, lied, hoax, retract*, refute*, debunk*, dispute*,
  disprove*, unfounded, baseless, incorrect, no evidence, fake, mistaken

# Whoever says one of these about another is named.
accusations: >
  liar*, lied, lying, thief, thieves, fraud*, crook*, corrupt, incompetent, racist, criminal, traitor*, coward*, fool*, idiot*,
  stupid, evil, dishonest, disgrace*, shameful, hypocrite*, cheat*, rigged, staged, faked, hoax, scam*, useless, reckless

# A claim keeps the whole of the exception that one of these opens.
exceptions: >
  except, excepting, excluding, but not, apart from, aside from, other than, save for, with the exception of, not including,
  not counting, though not

# A claim keeps the whole of the phrase that says whose it is.
viewpoints: >
  in the view of, in the opinion of, in the eyes of, in the judgment of, in the judgement of, in the words of

# One of these keeps the phrase after it, which says for whom or for how long: "free for residents with a permit".
permissions: >
  safe, free, available, valid, allowed, permitted, eligible, suitable, legal, refundable, covered, approved, accepted,
  authorised, authorized, restricted, reserved, limited, required, mandatory, exempt, guaranteed, recommended, payable,
  edible, drinkable, harmless, effective, waterproof, resistant, insured, accurate, reliable, applicable, enforceable

# What follows one of these keeps it.
example_markers: >
  e.g., e.g, eg, such as

# A list of three or more after one of these is not thinned out.
listing_verbs: >
  contain*, consist*, comprise*, composed, are, were, made, only, among

# Two of these in a row of unfamiliar words, or one and an accent, mark text in another language. It stays whole.
foreign_words: >
  ich, habe, ist, nicht, und, der, das, ein, eine, mit, vor, für, auf, sie, wir, bitte, gut, zu, den, mein, meinen, wo, es, je,
  ne, pas, le, les, est, une, des, du, vous, nous, pour, avec, dans, sur, que, qui, au, il, el, los, las, por, para, una, está,
  muy, donde, mi, la, de, en, y, non, che, sono, della, di, non, não, uma, het, een, niet, ik, och, att

# Text in another language ends at one of these.
around_foreign_text: >
  the, of, and, to, into, from, on, at, for, with, as, by, is, are, was, that, this, which, means, mean, it, or, says, said,
  reads, sentence, phrase, words, word, text, line, warning, message, sign, motto, saying, translate, expression, slogan

# A name may lose these and what comes before them: "Prime Minister David Cameron".
titles: >
  president, minister, secretary, chancellor, premier, governor, gov., senator, sen., rep., representative, congressman,
  congresswoman, mayor, chairman, chairwoman, chief, ceo, director, officer, commissioner, ambassador, speaker, leader,
  judge, justice, attorney, sheriff, coach, manager, professor, prof., dr., dr, mr., mr, mrs., mrs, ms., ms, gen.,
  general, lt., sgt., col., capt., rev., spokesman, spokeswoman, executive, superintendent, mp, reporter, correspondent

# Nouns that say little without their "of" phrase.
relational_nouns: >
  number*, lot*, kind*, sort*, type*, part*, series, couple, pair*, group*, percent, cent, %, majority, minority, half,
  third*, quarter*, rest, amount*, range, variety, dozens, hundreds, thousands, millions, billions, tens, total, bit,
  piece*, member*, lack, absence, risk*, chance*, possibility, threat*, suspicion, end, top, front, set,
  cause*, victim*, sign*, wake, face, middle, edge, verge, brink, behalf, favor, favour, charge, spite, terms,
  loss, count*, sum

# Verbs that are incomplete, or mean something else, without the phrase after them.
verbs_with_prepositions: >
  depend*, rely, relies, relied, consist*, belong*, refer*, referred, accuse*, base*, result*, lead*, led, amount*,
  deal*, dealt, focus*, look*, come*, came, go, goes, went, gone, going, get*, got, put*, putting, take*, took, taken,
  turn*, call*, serve*, account*, aim*, stem*, bring*, brought, set*, locate*, link*, associate*, compare*, describe*,
  regard*, prevent*, suspect*, involve*, lie*, live*, head*, opt*, stand*, stood, keep*, kept, place*, send*, sent, run*,
  ran, fall*, fell, move*, enter*, break*, broke, give*, gave, given, make*, made, hold*, held, remain*, suffer*, know*,
  known, see*, seen, think*, thought, charge*, sentence*, team*, partner*

# Verbs whose object is incomplete without "to ...": "urged voters to stay home".
verbs_with_infinitives: >
  urge*, ask*, tell*, told, order*, force*, allow*, want*, expect*, invite*, encourage*, enable*, require*, warn*, advise*,
  persuade*, convince*, help*, cause*, lead*, led, prompt*, instruct*, permit*, permitted, forbid*, forbade, get*, got

# These make a whole statement without their clause: "parents are angry [that ...]".
feelings: >
  thrilled, pleased, glad, happy, delighted, proud, angry, furious, upset, sad, worried, concerned, disappointed,
  surprised, shocked, relieved, optimistic, confident, hopeful

# Passives that a headline may write without "was" or "has been", as in "Man charged with fraud".
headline_passives: >
  charged, arrested, accused, sentenced, jailed, fined, convicted, indicted, acquitted, injured, wounded, hurt, elected,
  appointed, named, honored, honoured, rescued, hospitalized, hospitalised, detained, expected, scheduled, set
