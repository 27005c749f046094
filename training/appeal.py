"""Fit the learned appeal score: `python -m training.appeal DATA`.

It is a blend of two ridge regressions on the content's summary. One learns people's ratings of beauty
(OASIS: Kurdi, Lozano and Banaji; ratings by Brielmann and Pelli), which mostly follow the subject. The other
learns the model-labelled ratings of craft in `labels/craft.csv`.
"""

import re
from pathlib import Path

import click
import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from photoplay.analysis.appeal.defects import find_damage
from photoplay.analysis.appeal.score import join
from photoplay.analysis.appeal.thesis import measure_terms
from photoplay.analysis.arrays import Floats
from photoplay.analysis.models.head import Head
from photoplay.analysis.models.network import Network
from photoplay.analysis.picture.content import read_content
from photoplay.analysis.records import Appeal
from training.common import LABELS, as_head, data_argument, model_files, read_rows, read_views

BEAUTY_SHARE = 0.62
PENALTY = 1500
SPREAD = 1.3  # log odds for one standard deviation of the ratings


def group_of(name: str) -> str:
    """What keeps like photos on one side of a split: the OASIS theme, Holidays scene or FDDB day."""
    stem = Path(name).stem
    return {"beauty": re.sub(r"\d+$", "", stem), "scenes": stem[:4], "faces": stem[:10]}[name.split("/")[0]]


def fit(summaries: Floats, beauty: Floats, craft: Floats) -> Head:
    """A photo without a rating has NaN for it."""
    matrix, bias = np.zeros((summaries.shape[1], 1)), np.zeros(1)
    for ratings, share in (beauty, BEAUTY_SHARE), (craft, 1 - BEAUTY_SHARE):
        known = ~np.isnan(ratings)
        targets = (ratings[known] - ratings[known].mean()) / ratings[known].std() * share * SPREAD
        ridge = make_pipeline(StandardScaler(), Ridge(PENALTY)).fit(summaries[known], targets)
        ((part, offset),) = as_head(ridge).layers
        matrix, bias = matrix + part, bias + offset
    return Head(((matrix, bias),))


def rated(data: Path) -> tuple[list[str], Floats, Floats]:
    """The photos' names, and their ratings of beauty and of craft."""
    rows = read_rows(LABELS / "craft.csv")
    names, craft = [row["file"] for row in rows], np.array([float(row["craft"]) for row in rows])
    oasis = {f"beauty/{row['file']}": row for row in read_rows(data / "labelled/beauty/labels.csv")}
    beauty = np.array([float(oasis[name]["beauty_mean"]) if name in oasis else np.nan for name in names])
    return names, beauty, craft


def held_out(data: Path, names: list[str], beauty: Floats, craft: Floats) -> tuple[Floats, list[Appeal]]:
    """Each photo's summary, and its appeal from a fit that has not seen its group."""
    network, vectors, measures = Network(model_files().content), [], []
    for name in names:
        views = read_views(data / "labelled" / name)
        vectors.append(read_content(network, views.small).summary)
        measures.append((measure_terms(views), find_damage(views, vectors[-1])))
    summaries, learned = np.array(vectors), np.zeros(len(names))
    for seen, unseen in GroupKFold(10).split(names, groups=[group_of(name) for name in names]):
        learned[unseen] = fit(summaries[seen], beauty[seen], craft[seen])(summaries[unseen])[:, 0]
    return summaries, [join(score, *measured) for score, measured in zip(learned, measures, strict=True)]


@click.command()
@data_argument
def main(data: Path) -> None:
    names, beauty, craft = rated(data)
    summaries, appeals = held_out(data, names, beauty, craft)
    click.echo("Rank correlation on unseen groups")
    for part in "overall", "learned", "thesis":
        scores = np.array([getattr(appeal, part) for appeal in appeals])
        figures = {"beauty": spearmanr(scores, beauty, nan_policy="omit")[0]}
        for folder in "beauty", "scenes", "faces":
            inside = np.char.startswith(names, folder)
            figures[f"craft in {folder}"] = spearmanr(scores[inside], craft[inside])[0]
        click.echo(f"{part}: " + ", ".join(f"{name} {value:.3f}" for name, value in figures.items()))
    fit(summaries, beauty, craft).save("appeal")


if __name__ == "__main__":
    main()
