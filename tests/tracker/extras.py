"""Helps to test the scripts that rg.js loads on demand."""

from tests.tracker.site import wait_until

STRICT_POLICY = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; script-src 'self'; "
    "connect-src 'self'"
}
WATCH = """
window.loadedScripts = [];
window.harm = [];
document.addEventListener("load", event => loadedScripts.push(event.target.src), true);
addEventListener("securitypolicyviolation", event => harm.push(event.violatedDirective));
new PerformanceObserver(() => harm.push("layout shift")).observe({type: "layout-shift"});
"""


def open_with_extra(reader, url, name):
    """Open a page and wait until rg-NAME.js has run. Its `harm` lists what no extra may cause."""
    reader.page.add_init_script(WATCH)
    reader.open(url)
    has_run = f"loadedScripts.some(url => url?.endsWith('/rg-{name}.js'))"
    wait_until(lambda: reader.page.evaluate(has_run))
    reader.run("await realFrame()")
