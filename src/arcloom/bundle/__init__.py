"""Makes a clone or a project into an offline package and a Kaggle notebook."""
