"""Help with a beginner's mistakes."""
