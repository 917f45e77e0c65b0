"""A session as a document to hand in: HTML and Markdown."""
