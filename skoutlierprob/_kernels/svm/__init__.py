"""Linear support vector machines with probabilities."""
