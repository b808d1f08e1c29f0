"""The grammar alone. S, R and F stand for symbols, a range and any other relation."""

import random

import pytest

from derivations.notes.context.grammar import read, words

READ = [
    "let S be a convex function .",
    "let S be independent random variables with mean X and variance X .",
    "fix R and let R be a unit vector .",
    "suppose that F for all R .",
    "for positive integers S and S we have F .",
    "if R and F , then F .",
]


def properties(sentence):
    return [
        (declaration.place, word)
        for found in read(sentence.split()).suppositions
        for declaration in found.declarations
        for phrase, _ in declaration.phrases
        for word in phrase.words
    ]


@pytest.mark.parametrize("sentence", READ)
def test_a_plain_sentence_is_read_whole(sentence):
    assert read(sentence.split()).is_whole


@pytest.mark.parametrize("sentence", READ[:3])
def test_an_unknown_word_anywhere_in_a_description_takes_its_properties_away(sentence):
    tokens = sentence.split()
    for k in range(tokens.index("be") + 1, len(tokens)):
        changed = [*tokens[:k], "zorpish", *tokens[k:]]
        assert not read(changed).is_whole or not properties(" ".join(changed)), changed


@pytest.mark.parametrize("sentence", READ)
@pytest.mark.parametrize("word", ["not", "or", "unless"])
def test_a_function_word_anywhere_leaves_the_sentence_unread(sentence, word):
    tokens = sentence.split()
    for k in range(len(tokens)):
        assert not read([*tokens[:k], word, *tokens[k:]]).is_whole


def test_a_declaration_has_its_span():
    (_, found) = read(["fix", "R", "and", "let", "S", "be", "convex", "."]).suppositions
    assert [(d.place, d.span) for d in found.declarations] == [(4, range(4, 7))]


def test_a_singular_description_is_of_the_nearest_symbol():
    assert properties("let S and S be a random variable") == [(3, "random")]
    assert properties("let S and S be random variables") == [(1, "random"), (3, "random")]


def test_any_sequence_of_tokens_is_read_or_left():
    draw = random.Random(0)
    tokens = sorted({*" ".join(READ).split(), *words.JOINING, *"SRFX", "given", "write", "not"})
    for _ in range(2000):
        sentence = draw.choices([*tokens, *"SRF" * 15], k=draw.randrange(12))
        assert all(0 <= place < len(sentence) for place in read(sentence).left_over)
