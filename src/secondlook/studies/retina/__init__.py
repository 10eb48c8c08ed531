"""Sevani, Kristianto and Salomo (2026): enhancement before grading diabetic retinopathy."""
