"""Sidecars and export archives, laid out as their services do it."""

import json

CAPTION = "Café à l’été 🌻"


def xmp(**values):
    properties = " ".join(f'x:{name}="{value}"' for name, value in values.items())
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<x:Description {properties}/>\n</x:xmpmeta>\n'.encode()


def takeout_sidecar(title="", seconds=1_600_000_000, **fields):
    content = {"title": title, "creationTime": {"timestamp": "1700000000"}} | fields
    content |= {"photoTakenTime": {"timestamp": str(seconds)}}
    return json.dumps(content, indent=2, ensure_ascii=False).encode()


def meta_media(uri, caption=""):
    return {"uri": uri, "creation_timestamp": 1_700_000_000, "title": caption.encode().decode("latin-1")}


def instagram(posted, other):
    """Each takes a list of contents. The other is put wherever an export has pictures that are not posts."""
    uris = [f"media/posts/202311/{number}.jpg" for number in range(len(posted))]
    posts = [{"media": [meta_media(uri, CAPTION)]} for uri in uris]
    message, story = "your_instagram_activity/chats/ann_1/photos/7.jpg", "media/moments/202311/8.jpg"
    notes = {
        "your_instagram_activity/media/posts_1.json": posts,
        "your_instagram_activity/media/stories.json": {"ig_stories": [meta_media(story)]},
        "your_instagram_activity/chats/ann_1/message_1.json": {
            "messages": [{"photos": [meta_media(message)]}]
        },
    }
    return _files(notes) | dict(zip(uris, posted, strict=True)) | dict.fromkeys([message, story], other)


def facebook(posted, other):
    top = "your_activity_across_facebook"
    in_post, *in_album = uris = [f"{top}/posts/media/Trip_1/{number}.jpg" for number in range(len(posted))]
    words = meta_media("", CAPTION)["title"]
    notes = {
        f"{top}/posts/your_posts__check_ins__photos_and_videos_1.json": [
            {"data": [{"post": words}], "attachments": [{"data": [{"media": meta_media(in_post)}]}]}
        ],
        f"{top}/posts/album/0.json": {
            "name": "Trip",
            "photos": [meta_media(uri, "Trip") | {"description": words} for uri in in_album],
        },
    }
    others = [f"{top}/messages/inbox/ann_1/photos/7.jpg", f"{top}/posts/media/stickers_used/8.png"]
    return _files(notes) | dict(zip(uris, posted, strict=True)) | dict.fromkeys(others, other)


def takeout(posted, other):
    """The other is in the camera roll alone."""
    album, year = "Takeout/Google Fotos/Urlaub", "Takeout/Google Fotos/Fotos von 2020"
    files = _files({f"{album}/Metadaten.json": {"title": "Urlaub"}})
    for number, content in enumerate([*posted, other]):
        sidecar = takeout_sidecar(f"{number}.jpg", description=CAPTION)
        for folder in (album, year)[content is other :]:
            files |= {
                f"{folder}/{number}.jpg": content,
                f"{folder}/{number}.jpg.supplemental-metadata.json": sidecar,
            }
    return files


def in_parts(files):
    """The notes, and the pictures in two more."""
    notes = {name: content for name, content in files.items() if name.endswith(".json")}
    pictures = [(name, content) for name, content in files.items() if name not in notes]
    return [notes, dict(pictures[:-2]), dict(pictures[-2:])]


def _files(notes):
    return {name: json.dumps(content, indent=2).encode() for name, content in notes.items()}


def icloud_details(flag_by_name):
    """Return a `Photo Details.csv`. Each flag is "favorite", "hidden", "deleted" or empty."""
    columns, date = ("favorite", "hidden", "deleted"), '"Saturday June 01,2024 2:00 PM GMT"'
    lines = [f"imgName,fileChecksum,{','.join(columns)},originalCreationDate,viewCount,importDate"]
    for name, flag in flag_by_name.items():
        flags = ["yes" if column == flag else "no" for column in columns]
        lines.append(",".join([name, "x", *flags, date, "1", date]))
    return "".join(f"{line}\r\n" for line in lines).encode()
