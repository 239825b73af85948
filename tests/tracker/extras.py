"""Helps to test the scripts that rg.js loads on demand."""

STRICT_POLICY = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; script-src 'self'; "
    "connect-src 'self'"
}


def open_with_extra(reader, url, name):
    """Open a page and wait until rg-NAME.js has run."""
    reader.open(url)
    reader.await_extra(name)
    reader.run("await realFrame()")
