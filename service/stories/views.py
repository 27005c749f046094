"""Stories and taste as plain data, for pages and the API alike."""

from collections import Counter, defaultdict

from photoplay.service.stories.approval import get_link_problem, link_token, showing
from photoplay.service.stories.drafting import Story, open_story, people_share
from photoplay.service.stories.material import context_census, people_shift
from photoplay.service.videos.views import showable
from photoplay.storage.library import Library
from photoplay.storage.library.store import Row

CHARTED_PEOPLE = 12


def stories_page(library: Library, limit: int, offset: int) -> list[Row]:
    return [story_summary(open_story(library, row["id"])) for row in library.stories.page(limit, offset)]


def story_summary(story: Story) -> Row:
    library, row, draft = story.library, story.row, story.draft
    event = library.events.get(row["event"]) if row["event"] else {}
    album = library.albums.get(row["album"]) if row["album"] else {}
    token = link_token(story)
    return {key: row[key] for key in ("id", "state", "revision", "event", "album", "notice")} | {
        "title": draft.title,
        "shown_title": showing(story).title,
        "suggested_title": event.get("name")
        or event.get("found_title")
        or album.get("name")
        or row["search"]
        or "The week’s best" * bool(story.source.period),
        "cover": draft.cover,
        "length": len(draft.slots),
        "missing_count": len(story.missing_photos),
        "link": token and f"/s/{token}",
        "link_problem": get_link_problem(story),
        "audience": row["link"],
    }


def story_details(story: Story) -> Row:
    library, draft = story.library, story.draft
    photos, people = library.photos.described(draft.photos), defaultdict(list)
    for face in library.faces.in_photos(draft.photos):
        people[face["photo"]].append({"id": face["person"], "name": face["name"]})
    slots = [
        photos[slot.photo]
        | {"act": slot.act, "reason": slot.reason, "pinned": slot.pinned, "people": people[slot.photo]}
        | {"replacement": slot.replaces is not None, "uncertain": slot.photo in story.uncertain_photos}
        | {"own_caption": photos[slot.photo]["caption"]}
        | {"caption": draft.captions.get(slot.photo, ""), "alt": draft.alts.get(slot.photo, "")}
        for slot in draft.slots
    ]
    return story_summary(story) | {
        "photos": slots,
        "method": draft.method,
        "clips": showable(library, draft.clips),
        "cover_focus": draft.cover_focus,
        "people_share": people_share(library, draft),
        "cameras": story.cameras(),
        "can_undo": library.stories.last_version(story.id) is not None,
    }


def taste_summary(library: Library, story: Story | None) -> Row:
    """What the shared albums and approved stories have taught, beside one story's own figures."""
    photos = story.draft.photos if story else []
    context = context_census(library, link=story.row["link"] if story else None)
    in_story = Counter(person for _, person in {(p, h) for p, _, h in library.faces.subjects_in(photos)})
    shared_total, story_total = context.appearances.total() or 1, in_story.total() or 1
    weight = {
        p: context.appearances[p] / shared_total + in_story[p] / story_total
        for p in context.appearances | in_story
    }
    charted = sorted(weight, key=lambda person: (-weight[person], person))[:CHARTED_PEOPLE]
    people = library.people.described(charted)
    verdicts = Counter(library.lessons.verdict_counts())
    return {
        "context_people_share": context.face_ratio,
        "story_people_share": people_share(library, story.draft) if story else None,
        "people_shift": people_shift(library),
        "removed": verdicts["removed"],
        "chosen": verdicts["chosen"],
        "characters": [
            people[person]
            | {"in_context": context.appearances[person], "in_story": in_story[person]}
            | {"context_share": context.appearances[person] / shared_total}
            | {"story_share": in_story[person] / story_total}
            for person in charted
        ],
    }
