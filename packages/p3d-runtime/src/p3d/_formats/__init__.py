"""Reading and writing images, models, clips and replays."""
