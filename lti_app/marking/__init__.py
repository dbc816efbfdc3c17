"""The marking screen: a queue of answers, served to people one group at a time."""
