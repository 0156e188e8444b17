"""Matrix products and contractions, with any two operators."""
