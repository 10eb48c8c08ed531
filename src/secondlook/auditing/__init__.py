"""The audit of a user's images: twins, leaks, shortcuts and sound folds."""
