from playwright.sync_api import expect

from lti_app.imports import uploads
from tests.support.browser import check_page, open_tool
from tests.support.imports import ADA, BEN, CHLOE, MOODLE_XML, STRANGER, march, moodle_report
from tests.support.site import ICE, OFF_TOPIC, wait_until

REPORT = moodle_report(
    (ADA, march(2), ICE[1], "green"),
    (BEN, march(2), OFF_TOPIC, "green"),
    (CHLOE, march(2), ICE[1], "green"),
    (STRANGER, march(2), "It is cold, and so it goes up.", "green"),
    (ADA, "-", "-", "-"),
)


def choose_file(frame, name, content):
    frame.set_input_files("[type=file]", {"name": name, "mimeType": "text/csv", "buffer": content})
    frame.get_by_role("button", name="Preview").click()


def test_a_report_is_imported_graded_and_released_to_the_gradebook(importer, page, monkeypatch):
    monkeypatch.setattr(uploads, "READ_AT_ONCE_BYTES", 0)
    site = importer.site
    frame = open_tool(page, importer.placed.url("teacher"))
    frame.get_by_role("link", name="Quizzes").click()
    frame.get_by_role("link", name="Import from the LMS").click()
    choose_file(frame, "Ice-responses.csv", REPORT)
    expect(frame.get_by_text("Reading Ice-responses.csv")).to_be_visible()
    site.keep_working()

    expect(frame.get_by_text("2 of 4 students")).to_be_visible()
    expect(frame.get_by_role("checkbox", name="Question 2")).not_to_be_checked()
    question = frame.get_by_role("group", name="Question 1")
    question.get_by_label("Reference").fill(ICE[1])
    question.get_by_label("Points").fill("2")
    frame.get_by_role("button", name="Import 4 attempts").click()
    expect(frame.get_by_text("4 answers are graded")).to_be_visible()
    frame.get_by_label("This is Chloé Clover").check()
    frame.get_by_role("button", name="Match the ticked students").click()
    expect(frame.get_by_text("3 of 4 students matched")).to_be_visible()
    assert importer.sent() == {}

    frame.get_by_role("link", name="See the results").click()
    frame.get_by_role("button", name="Release all").click()
    expected = {"student-1": 2, "student-2": 0, "student-3": 2}
    wait_until(lambda: importer.sent() == expected, "the scores arrive")
    frame.get_by_role("link", name="Imports").click()
    with page.expect_download() as download:
        frame.get_by_role("button", name="Download for Moodle").click()
    assert "sam@home.example," in download.value.path().read_text()

    page.goto(site.lms.gradebook_url())
    expect(page.get_by_label("Ada Acorn, Ice: written answers")).to_have_value("2")


def test_the_import_pages_are_accessible_and_fit_a_phone(importer, page, monkeypatch):
    page.goto(importer.site.lms.launch_url(importer.placed.activity.id, "teacher"))
    page.get_by_role("link", name="Quizzes").click()
    page.get_by_role("link", name="New quiz").click()
    page.get_by_role("link", name="from a file").click()
    page.wait_for_selector("[type=file]")
    check_page(page, "import-upload-questions")
    with monkeypatch.context() as patched:
        patched.setattr(uploads, "READ_AT_ONCE_BYTES", 0)
        choose_file(page, "Weather.xml", MOODLE_XML)
        expect(page.get_by_text("Reading Weather.xml")).to_be_visible()
    check_page(page, "import-reading")
    importer.work()
    page.get_by_role("button", name="Create the quiz").click()
    expect(page.get_by_text("Write a reference")).to_be_visible()
    page.get_by_role("button", name="Put in the reference").click()
    expect(page.locator("[name=reference-1]")).to_have_value("Vapour condenses.")
    check_page(page, "import-questions")

    page.get_by_role("link", name="Quizzes").click()
    page.get_by_role("link", name="Import from the LMS").click()
    expect(page.get_by_text("Where to find the report")).to_be_visible()
    check_page(page, "import-upload")
    choose_file(page, "Ice-responses.csv", REPORT)
    expect(page.get_by_text("Questions to mark")).to_be_visible()
    importer.work()
    expect(page.get_by_text("2 of 4 students")).to_be_visible()
    check_page(page, "import-answers")

    page.locator("[name=reference-1]").fill(ICE[1])
    page.get_by_role("button", name="Import 4 attempts").click()
    expect(page.get_by_text("The work goes on")).to_be_visible()
    importer.work()
    importer.grade({ICE[1]: 1})
    importer.release("Ada Acorn", "Sam Sedge")
    expect(page.get_by_text("4 answers are graded")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Download for Moodle")).to_be_visible()
    check_page(page, "import-status")
    page.get_by_role("link", name="Choose who Sam Sedge is").click()
    expect(page.get_by_text("Who is Sam Sedge?")).to_be_visible()
    check_page(page, "import-student")
