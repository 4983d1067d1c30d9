import pytest

from audit.language.text import normalise, sentences


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Wouldn’t it've helped?", "would not it have helped ?"),
        ("What's Mrs. Núñez's score", "what is mrs nunez score"),
        ("shoud we chnage it; 2.5%!", "should we change it , 25 percent ."),
        ("casual cases", "casual cases"),
    ],
)
def test_normalise(typed, plain):
    assert normalise(typed) == plain


def test_sentences_keep_their_marks():
    assert sentences(normalise("Sales fell... Why?? tell me")) == ["sales fell .", "why ?", "tell me"]
