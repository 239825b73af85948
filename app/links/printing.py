"""Results for the terminal."""

from app.links.training import Trained


def training_text(trained: Trained) -> str:
    return (
        f"Version {trained.version} is in service. It knows {trained.articles:,} articles, and "
        f"learnt from {trained.clicks:,} clicks on {trained.pages_with_clicks:,} of them."
    )
