"""Rows as forced choices and sentences, for models that were not trained on them."""
