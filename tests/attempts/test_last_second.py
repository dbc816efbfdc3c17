from datetime import timedelta

from playwright.sync_api import expect

from lti_app.core.clock import now
from lti_app.models import Draft, Terms
from tests.support.students import rows


def test_text_typed_in_the_last_second_is_sent_before_the_lock(site, page):
    quiz = site.place_quiz(terms=Terms(locks_at=now() + timedelta(hours=1)))
    # The browser's clock is a day out, and moves only when told to.
    page.clock.install(time=now() - timedelta(days=2))
    page.clock.pause_at(now() - timedelta(days=1))
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    status = page.locator("[data-status]")
    expect(status).to_contain_text("saved as you type")

    page.clock.run_for(int(page.locator("draft-keeper").get_attribute("data-locks-in")) - 500)
    page.get_by_label("Your answer to question 1").fill("Density.")
    page.clock.run_for(400)
    expect(status).to_have_text("Draft saved")
    assert rows(site, Draft)[0].texts == {"1": "Density."}
