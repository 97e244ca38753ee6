"""Small statistics that several methods share."""
