"""Pieces of SQL that several stores share. Those about a photo call it `p`."""

IDS = "(select value from json_each(:ids))"
PAGE = "limit :limit offset :offset"

IN_ALBUM = "exists (select 1 from files f join albums a on a.id = f.album where f.photo = p.id and {})"
IS_MEMORY = "(p.kind = 'photo' or (p.kept and p.kind is not null))"
SHOWS_VETOED = """exists (
    select 1 from faces f join people h on h.id = f.person where f.photo = p.id and h.show = 'never')"""
IS_IN_PERIOD = "{0}.second >= unixepoch(first_day) and {0}.second < unixepoch(last_day) + 86400"
# An undated photo may be of any day of its event.
IS_VETOED = f"""(p.hidden or {SHOWS_VETOED}
    or {IN_ALBUM.format("a.hidden")}
    or exists (select 1 from periods d
        where d.user = p.user and substr(p.taken_at, 1, 10) between d.first_day and d.last_day)
    or (p.taken_at is null and exists (select 1 from periods d cross join photos q
        where d.user = p.user and q.event = p.event and {IS_IN_PERIOD.format("q")})))"""
IS_BARRED = f"(p.rating is -1 or {IS_VETOED})"
# The same photos all at once, which is much quicker than asking each of a library.
HIDDEN_IDS = f"""select id from photos indexed by photos_hidden where user = :user and hidden
    union all select photo from albums a cross join files on album = a.id
        where user = :user and hidden and photo not null
    union all select id from photos indexed by photos_rejected
        where user = :user and rating = -1 and json_extract(metadata, '$.is_excluded')
    union all select p.id from periods d cross join photos p on p.user = d.user
        and {IS_IN_PERIOD.format("p")} where d.user = :user
    union all select id from photos where second is null and event in (select p.event from periods d
        cross join photos p on p.user = d.user and {IS_IN_PERIOD.format("p")} where d.user = :user)"""
BARRED_IDS = f"""{HIDDEN_IDS}
    union all select id from photos indexed by photos_rejected where user = :user and rating = -1
    union all select photo from people h join faces on person = h.id
        where user = :user and show != 'usual' and show = 'never'"""
IS_TIMED = "length(p.taken_at) > 10"  # and not dated by its day alone
FILE_IS_SHARED = "(coalesce(f.shared, a.shared) and not f.missing)"
IS_SHARED, IS_UNSHARED = IN_ALBUM.format(FILE_IS_SHARED), IN_ALBUM.format("not coalesce(f.shared, a.shared)")
IS_UNMATCHED = "exists (select 1 from files indexed by files_unmatched where album = a.id and not matched)"


def cover(candidates: str) -> str:
    """The best photo that may be shown, of those whose ids the query gives. It sorts before it checks."""
    return f"""(select p.id from (
        select * from photos p where p.id in ({candidates}) and {IS_MEMORY} and not p.missing
        order by p.appeal desc limit 200
    ) p where not {IS_BARRED} limit 1)"""
