"""Giving each photo's position the names that it can be found by."""

from collections import defaultdict
from functools import cache

from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.places import cell_of, gazetteer, names_of
from photoplay.storage.library import Library

AT_ONCE = 1000  # in one transaction, so that others can write in between


def name_places(library: Library, models: ModelFiles) -> None:
    town_at = cache(lambda cell: gazetteer(models.places).town_at(cell))
    while library.search.unnamed(1):
        with library.writing():
            towns = defaultdict(list)
            for id, latitude, longitude in library.search.unnamed(AT_ONCE):
                towns[town_at(cell_of((latitude, longitude))), latitude < 0].append(id)
            for (town, south), photos in towns.items():
                names = {} if town is None else names_of(models.places, town)
                library.search.set_place(photos, ", ".join(names), south, names)
