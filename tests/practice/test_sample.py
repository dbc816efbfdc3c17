from lti_app.practice.sample import load_sample


def test_the_sample_fits_the_course_and_leaves_four_students_to_play(lms):
    sample = load_sample()
    students = {id for id, person in lms.people().items() if person.role == "student"}
    assert students - sample.answers.keys() == {f"student-{number}" for number in (1, 2, 3, 4)}
    assert [len(answers) for answers in sample.answers.values()] == [len(sample.questions)] * 20
    for question in sample.questions:
        assert sum(idea.share for idea in question.ideas) == 1
        assert question.right_answer not in question.references
