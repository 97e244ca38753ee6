"""How far samples lie from their class, and how far they lean towards another."""
