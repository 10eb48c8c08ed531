"""Coverless steganography: an autoencoder that maps images to images, and a CycleGAN."""
