"""The one list of questions, and what a form can learn of each."""

import pytest

import askcause as ac
from askcause.core.notices import Notice, merged
from askcause.questions import QUESTIONS
from askcause.questions.base import kind_of


@pytest.mark.parametrize("title", QUESTIONS)
def test_a_question_can_be_made_from_its_parameters_alone(title):
    question = kind_of(title).question
    needed = [one for one in question.parameters() if one.required and one.names_variables]
    needed = [one for one in needed if one.takes != "changes"]
    if len(needed) < sum(one.required for one in question.parameters()):
        pytest.skip("it needs more than names")
    made = question(**{one.name: one.name.upper() for one in needed})
    assert (made.title, made.variables) == (title, tuple(one.name.upper() for one in needed))
    assert question(**made.arguments()) == made
    assert set(QUESTIONS[title].exports) <= set(ac.__all__)


def test_parameters_say_what_they_take():
    found = {one.name: one for one in ac.Effect.parameters()}
    assert [found[name].takes for name in ("treatment", "on", "where")] == [
        "treatments",
        "outcome",
        "conditions",
    ]
    assert (found["among"].choices, found["among"].default) == (("all", "treated", "overlap"), "all")


def test_warnings_of_several_answers_keep_their_sources_when_cut_short():
    said = {name: [Notice("shared", "Same."), Notice("own", f"Of {name}.")] for name in "abcd"}
    found = merged(said, lambda notice, names: f"{''.join(names)}: {notice}", most=2)
    assert list(map(str, found)) == [
        "abcd: Same.",
        "a: Of a.",
        "bcd: There are 3 more warnings of this kind.",
    ]
