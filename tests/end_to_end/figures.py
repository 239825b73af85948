from tests.processes import wait_for


def engagement(service, url, until=lambda figures: figures["views"]):
    """The figures of the article at `url`: by default, once a view of it has ended."""

    def ready():
        for article in service.get("/articles", params={"url": url}).json()["articles"]:
            figures = service.get(f"/articles/{article['id']}/engagement").json()
            return until(figures) and figures

    return wait_for(ready, 120)
