"""Questions and answers from the files that Canvas and Moodle export."""
