from random import Random

from syntax.fuzzing import is_accepted, text


def test_a_damaged_text_is_accepted_or_refused():
    random = Random(0)
    accepted = sum(is_accepted(text(random), random) for _ in range(2000))
    assert 100 < accepted < 1900
