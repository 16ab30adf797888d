"""Makes a checkout into an offline package and a Kaggle notebook."""
