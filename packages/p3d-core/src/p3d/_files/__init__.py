"""Reading and writing: images, fonts and models."""
