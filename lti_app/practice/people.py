"""The invented people. Every student is named after a plant or an animal."""

from lti_app.practice.state import Lms, Person

CAST = {
    "teacher": "Tess Teacher",
    "assistant": "Asa Assistant",
    "designer": "Dee Designer",
    "observer": "Obi Observer",
    "admin": "Addy Admin",
    "test-student": "Test Student",
    "guest": "Signed-out Guest",
}
STUDENT_NAMES = (
    "Ada Acorn",
    "Ben Bracken",
    "Chloé Clover",
    "Dev Dormouse",
    "Esi Elderflower",
    "Finn Foxglove",
    "Gita Goldfinch",
    "Hao Hedgehog",
    "Inés Ivy",
    "Jamal Juniper",
    "Kiko Kestrel",
    "Lena Lichen",
    "Musa Marigold",
    "Nia Newt",
    "Omar O'Otter",
    "Priya Puffin",
    "Quinn Quince",
    "Rafa Radish",
    "Søren Sorrel",
    "Tala Tadpole",
    "Uma Urchin",
    "Vik Vole",
    "Wen Walnut",
    "Yara Yarrow",
)


def add_cast(lms: Lms) -> None:
    for role, name in CAST.items():
        lms.people[role] = Person(role, lms.next_id("person"), name, role)


def student(lms: Lms, number: int) -> Person:
    """`student-NUMBER`, who is invented on first use."""
    id = f"student-{number}"
    if id not in lms.people:
        name = STUDENT_NAMES[number - 1] if number <= len(STUDENT_NAMES) else f"Student {number}"
        lms.people[id] = Person(id, lms.next_id("person"), name, "student")
    return lms.people[id]
