"""Suprapto, Tentua and Maulana (2025): augmentation for nitik batik classification."""
