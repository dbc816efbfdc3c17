from playwright.sync_api import expect

from tests.support.browser import check_page, open_tool
from tests.support.staff import grade_of, mark
from tests.support.strict_course import answered_quiz, mark_all, next_quiz, train, version_rows


def test_an_admin_goes_from_marks_to_a_new_model_a_regrade_preview_and_back(site, page):
    quiz, later = answered_quiz(site), next_quiz(site)
    quiz.launch("assistant")
    for attempt in quiz.attempts[1:4]:
        mark(site, attempt, 1, by="Asa Assistant")
    mark_all(site, quiz)
    site.work()
    before = grade_of(site, later.attempts[0])

    tool = open_tool(page, quiz.url("admin"))
    tool.get_by_role("link", name="Model", exact=True).click()
    expect(tool.get_by_text("20 marks", exact=True)).to_be_visible()
    tool.get_by_role("button", name="Retrain").click()
    expect(tool.get_by_text("Waiting for a worker")).to_be_visible()
    train(site)
    tool.get_by_role("link", name="Review version 1").click()
    expect(tool.get_by_role("heading", name="Nothing speaks against this version")).to_be_visible()
    expect(tool.get_by_role("row", name="New questions")).to_contain_text("Better")
    expect(tool.get_by_text("On 3 pairs of marks")).to_be_visible()

    tool.get_by_role("button", name="Activate").click()
    expect(tool.get_by_text("New answers are now graded by version 1")).to_be_visible()
    site.work()
    tool.get_by_role("row", name="Week 2").get_by_role("link", name="Preview the regrade").click()
    expect(tool.get_by_text("2 would drop")).to_be_visible()
    expect(tool.get_by_text("after a change of model").first).to_be_visible()
    assert grade_of(site, later.attempts[0]) == before == 1

    unframed = page.context.new_page()
    unframed.goto(site.lms.launch_url(quiz.activity.id, "admin"))
    unframed.get_by_role("link", name="Model", exact=True).click()
    unframed.get_by_role("heading", name="Regrades to review").wait_for()
    expect(unframed.get_by_text("All by teachers here. Teachers have given none")).to_be_visible()
    check_page(unframed, "model")
    unframed.get_by_role("link", name="Details").click()
    unframed.get_by_text("Mean error by question").first.click()
    unframed.get_by_text("How often each trick worked").click()
    unframed.get_by_role("heading", name="New questions").click()
    check_page(unframed, "model-report")
    unframed.close()

    tool.get_by_role("link", name="Model", exact=True).click()
    tool.get_by_role("link", name="Details").click()
    with page.expect_download() as download:
        tool.get_by_role("button", name="Export").click()
    assert download.value.path().read_bytes() == version_rows(site)[0].file
    tool.get_by_role("link", name="Course model").click()
    tool.get_by_role("button", name="Roll back to the base model").click()
    expect(tool.get_by_text("Rolled back to the base model")).to_be_visible()
    site.work()
    expect(tool.get_by_role("heading", name="Regrades to review")).to_be_hidden()
    assert grade_of(site, later.attempts[0]) == before
