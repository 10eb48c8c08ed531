"""Training on a user's images, and predicting with the saved model."""
