"""Preparing a served library without analysis, and calling its API with a browser's session."""

from contextlib import closing

from made import THUMBNAIL, photo, stock

from photoplay.storage.library import Site


def create_album(home_directory):
    """Give the first user an album of six photos of two people, and return its id."""
    with closing(Site(home_directory)) as site:
        photos = [photo(40 * index, "ann" if index % 2 else "ben") for index in range(6)]
        return stock(site.library(1), photos, thumbnail=THUMBNAIL)[0]


def call_api(page, method, path, **body):
    headers = {"X-CSRFToken": page.locator("main").get_attribute("data-csrf")}
    response = page.request.fetch(f"/api/v1{path}", method=method, headers=headers, data=body or None)
    assert response.ok, response.text()
    return response.json() if response.body() else None
