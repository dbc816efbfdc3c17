def launch_form(site, quiz, user):
    """Begin a launch, and stop at the form in which the LMS posts its id_token."""
    user.open(site.lms.launch_url(quiz.activity.id, "student-1"), settle=False)
    while not user.page.soup.select("input[name=id_token]"):
        assert user.step(), user.page
    return {field["name"]: field["value"] for field in user.page.soup.select("form input[name]")}
