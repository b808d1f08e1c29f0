"""Every built-in statement, in the order of the handout."""

from derivations.theory import bayes_risk, margin_loss, surrogates

TOPICS = (margin_loss.TOPIC, bayes_risk.TOPIC, surrogates.TOPIC)
ENTRIES = {entry.id: entry for topic in TOPICS for entry in topic.entries}
