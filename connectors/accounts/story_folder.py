"""A story as a folder of numbered files. Paths are percent-encoded."""

import re
from urllib.parse import quote

from photoplay.connectors.accounts.records import DRAFT, Post

STORIES, DRAFTS = "/Photoplay", "/Photoplay%20drafts"
WORDS = "story.txt"


def folder_of(post: Post) -> str:
    """The key keeps it from being anyone else's. The name suits every file system."""
    title = re.sub(r'[\s\\/:*?"<>|]+', " ", post.title).strip(" .")[:50]
    return (
        f"{DRAFTS if post.visibility == DRAFT.name else STORIES}/{quote(f'{title} ({post.key[:6]})'.strip())}"
    )


def file_name(number: int) -> str:
    return f"{number:03}.jpg"


def words_of(post: Post) -> bytes:
    return (f"{post.title}\n\n{post.text}".strip() + "\n").encode()
