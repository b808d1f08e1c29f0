"""Every built-in statement, in the order of the handout."""

from derivations.theory import (
    bayes_risk,
    contraction,
    excess_bounds,
    generalisation,
    linear_classes,
    margin_loss,
    surrogate_risk,
    surrogates,
)

TOPICS = (
    bayes_risk.TOPIC,
    surrogate_risk.TOPIC,
    surrogates.TOPIC,
    excess_bounds.TOPIC,
    margin_loss.TOPIC,
    contraction.TOPIC,
    generalisation.TOPIC,
    linear_classes.TOPIC,
)
ENTRIES = {entry.id: entry for topic in TOPICS for entry in topic.entries}
