from dataclasses import replace

from lti_app.practice.visitor import Upload
from tests.support.strict_course import MARKED, activate, as_table, train, version_rows


def test_a_file_that_cannot_be_used_is_refused_on_the_page_and_nothing_is_kept(site, shortmark):
    admin = site.place_quiz().launch("admin")
    # What `shortmark grade` writes: the grader's own marks.
    graded = as_table().replace(b",score", b",predicted_score")
    for button, form, name, data, cause in [
        ("Upload", "#upload-marks", "graded.csv", graded, "no column is headed score or label"),
        ("Upload", "#upload-material", "notes.docx", b"PK\x03\x04", "Markdown, HTML or PDF"),
        ("Import", None, "marks.csv", as_table(), "is not a Shortmark model"),
        ("Import", None, "empty.zip", b"", "the file is empty"),
    ]:
        admin.visit("/model")
        page = admin.submit(button, {"file": Upload(name, data)}, within=form)
        alert = page.soup.select_one("[role=alert]").text
        assert page.status == 400 and name in alert and cause in alert
    assert shortmark("model", "uploads", 1).stdout == "id\tname\tholds\n"
    assert "nothing to cancel" in shortmark("model", "cancel", 1).stderr


def test_a_version_names_its_uploads_and_a_report_owns_up_to_a_removed_one(
    site, shortmark, tmp_path
):
    admin = site.place_quiz().launch("admin")
    marked = MARKED[:10] * 2
    admin.visit("/model")
    admin.submit("Upload", {"file": Upload("first.csv", as_table(marked))}, within="#upload-marks")
    notes = Upload("notes.md", b"# Ice\nIt *floats* on water.")
    assert (
        "Added 5 words" in admin.submit("Upload", {"file": notes}, within="#upload-material").text
    )
    assert "Queued" in shortmark("model", "retrain", 1, "--queue").stdout
    assert "Latest job: waiting" in shortmark("model", "list", 1).stderr
    train(site)
    activate(site, 1)

    assert "first.csv" not in shortmark("model", "uploads", 1, "--remove", 1).stdout
    about = admin.visit("/model/versions/1").text
    assert "Uploaded marks first.csv" in about and "Course material notes.md" in about
    assert "too little material" in about and "too good" not in about

    corrected = [replace(marked[0], mark=1), *marked[1:]]
    (tmp_path / "corrected.csv").write_bytes(as_table(corrected))
    shortmark("model", "upload", 1, tmp_path / "corrected.csv")
    warning = "Version 1 learnt from marks that this course does not have"
    assert warning in shortmark("model", "retrain", 1).stdout
    assert warning in admin.visit("/model/versions/2").text
    assert f"1\tActive\t{version_rows(site)[0].name}" in shortmark("model", "list", 1).stdout
