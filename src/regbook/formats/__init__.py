"""The output formats: the site, the notebooks, the PDF and the EPUB."""
