"""The teaching labs: their self-checks, the students' copies, and marking."""
