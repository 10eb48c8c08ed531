"""The user's own images: labels, the audit, and models trained on them."""
