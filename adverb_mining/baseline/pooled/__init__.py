"""The parts of the models that read each clip as its mean over time, and are fitted in one go."""
