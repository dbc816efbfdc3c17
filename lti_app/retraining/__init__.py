"""A course's own model: retraining it, the evidence on it, and its versions."""
