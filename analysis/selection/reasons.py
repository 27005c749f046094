"""Saying in plain words why a photo was picked."""

from photoplay.analysis.event import Event
from photoplay.analysis.records import Damage, Photo
from photoplay.analysis.selection.board import FAVOURITE, Board, Role
from photoplay.analysis.title import day_of

BEST_AT = {
    "blurred": "sharpest",
    "dark": "best lit",
    "overexposed": "best lit",
    "grainy": "cleanest",
    "flat": "clearest",
    "compressed": "cleanest",
}
MAX_CLAUSES = 3


def reason_for(board: Board, row: int, event: Event) -> str:
    photo = board.photos[row]
    if board.picks[row] is Role.SPARE_TAKE:
        return "A further take, since every shot is in already."
    clauses = (
        "one of your favourites" if board.stars[row] >= FAVOURITE else _apology(board, row),
        "draws the eye most in its part of the event"
        if board.picks[row] is Role.SALIENT
        else among_takes(photo, event.shots[board.shot[row]].takes),
        _who(photo, event),
        _expression(photo),
        _place_in_story(board, row),
    )
    sentence = "; ".join([clause for clause in clauses if clause][:MAX_CLAUSES])
    return f"{sentence[0].upper()}{sentence[1:]}."


def _apology(board: Board, row: int) -> str:
    if board.is_sound[row]:
        return ""
    defects = " and ".join(board.photos[row].features.damage.defects)
    if board.picks[row] is Role.SALIENT:
        return defects
    if board.picks[row] is Role.CHARACTER:
        return f"{defects}, but no better photo of this person was left"
    return f"{defects}, but no better shot was left"


def among_takes(photo: Photo, takes: tuple[Photo, ...]) -> str:
    if len(takes) == 1:
        return ""
    if photo is not takes[0]:
        return f"one of {len(takes)} takes, chosen for who is in it"
    if (photo.metadata.rating or 0) > (takes[1].metadata.rating or 0):
        return f"the one of {len(takes)} takes that you rated highest"
    others = [take.features for take in takes[1:]]
    leads = {
        defect: [getattr(other.damage, defect) - severity for other in others]
        for defect, severity in vars(photo.features.damage).items()
    }
    best_at = {defect: max(lead) for defect, lead in leads.items() if min(lead) > -Damage.MARGIN / 2}
    if best_at and max(best_at.values()) > Damage.MARGIN:
        return f"the {BEST_AT[max(best_at, key=best_at.__getitem__)]} of {len(takes)} takes"
    if photo.features.subjects and not blinks(photo) and all(map(blinks, takes[1:])):
        return f"the only one of {len(takes)} takes with all eyes open"
    return f"the best of {len(takes)} takes"


def blinks(photo: Photo) -> bool:
    return any(face.eyes_open < 0.5 for face in photo.features.subjects)


def _who(photo: Photo, event: Event) -> str:
    if not (people := event.cast[photo]):
        return ""
    if shared := max(event.context.appearances[person] for person in people):
        return f"shows someone from {shared} of your shared photos"
    if (seen := max(event.collection.appearances[person] for person in people)) > 1:
        return f"shows someone who is in {seen} of these photos"
    return (
        f"shows {len(people)} people together"
        if len(people) > 1
        else "shows someone who is in no other photo"
    )


def _expression(photo: Photo) -> str:
    subjects = photo.features.subjects
    if not subjects or min(face.smile for face in subjects) < 0.7:
        return ""
    return {1: "a good smile", 2: "both are smiling"}.get(len(subjects), "everyone is smiling")


def _place_in_story(board: Board, row: int) -> str:
    time, picked = board.photos[row].time, board.picked
    if time and (board.day[picked] == board.day[row]).sum() == 1 < len(picked):
        return f"stands for {day_of(time)}"
    if board.has_people[row]:
        return ""
    if board.picks[row] is Role.MOMENT:
        return f"from a scene that you photographed {(board.scene == board.scene[row]).sum()} times"
    rivals = board.is_best & ~board.has_people & (board.act == board.act[row])
    if rivals.sum() > 1 and board.appeal[row] >= board.appeal[rivals].max():
        return "the best-looking view in this part of the story"
    if (board.scene[picked] == board.scene[row]).sum() == 1:
        return "shows a scene that no other pick does"
    return "adds another view of this scene"
