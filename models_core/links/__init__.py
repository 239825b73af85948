"""Which of a page's links readers will want, and which links a draft lacks."""
