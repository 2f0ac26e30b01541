"""Makes every file in resources/models, one command a model."""
