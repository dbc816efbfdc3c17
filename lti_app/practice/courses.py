"""Changes to courses and their activities, which pages and the control interface share."""

from dataclasses import replace

from lti_app.practice.people import student
from lti_app.practice.protocol import Json
from lti_app.practice.state import Activity, Course, LineItem, Lms, Person, Tool

ENROLLED_EVERYWHERE = ("teacher", "assistant", "designer", "observer", "test-student")


def add_course(lms: Lms, title: str, label: str) -> Course:
    course = Course(lms.next_id("course"), title, label)
    course.members = {id: lms.people[id] for id in ENROLLED_EVERYWHERE}
    lms.courses[course.id] = course
    return course


def add_students(lms: Lms, course: Course, count: int) -> list[Person]:
    """Enrol the lowest-numbered students who are not yet in the course."""
    added: list[Person] = []
    number = 1
    while len(added) < count:
        person = student(lms, number)
        if person.id not in course.members:
            course.members[person.id] = person
            added.append(person)
        number += 1
    return added


def add_activity(
    lms: Lms, course: Course, tool: Tool, title: str, url: str, custom: Json, points: float | None
) -> Activity:
    activity = Activity(lms.next_id("activity"), course, tool, title, url, custom)
    lms.activities[activity.id] = activity
    if points is not None:
        activity.line_item = add_line_item(lms, course, tool, title, points, activity)
    return activity


def add_line_item(
    lms: Lms, course: Course, tool: Tool, label: str, maximum: float, activity: Activity | None
) -> LineItem:
    item = LineItem(lms.next_id("line item"), course, tool, label, maximum, activity)
    lms.line_items[item.id] = item
    return item


def activities_of(lms: Lms, course: Course) -> list[Activity]:
    return [activity for activity in lms.activities.values() if activity.course is course]


def line_items_of(lms: Lms, course: Course) -> list[LineItem]:
    return [item for item in lms.line_items.values() if item.course is course]


def delete_activity(lms: Lms, activity: Activity) -> None:
    del lms.activities[activity.id]
    for item in line_items_of(lms, activity.course):
        if item.activity is activity:
            del lms.line_items[item.id]


def copy_course(lms: Lms, course: Course, keep_resource_ids: bool) -> Course:
    """A new course, links and columns, with the old addresses, parameters, dates and people."""
    copy = add_course(lms, f"{course.title} (copy)", course.label)
    copy.members = dict(course.members)
    copy.copied_from = [course.id, *course.copied_from]
    for old in activities_of(lms, course):
        new = replace(
            old, id=lms.next_id("activity"), course=copy, custom=dict(old.custom), student_due_at={}
        )
        lms.activities[new.id] = new
        if item := old.line_item:
            new.line_item = add_line_item(lms, copy, item.tool, item.label, item.maximum, new)
            if keep_resource_ids:
                new.line_item.resource_id, new.line_item.tag = item.resource_id, item.tag
    return copy
