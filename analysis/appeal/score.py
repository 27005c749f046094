"""One picture's appeal and defects. `training/appeal.py` fits the learned score."""

import numpy as np

from photoplay.analysis.appeal.defects import find_damage
from photoplay.analysis.appeal.thesis import Terms, measure_terms
from photoplay.analysis.arrays import sigmoid
from photoplay.analysis.models.head import head
from photoplay.analysis.picture.content import Content
from photoplay.analysis.picture.views import Views
from photoplay.analysis.records import Appeal, Damage

TYPICAL_THESIS_SCORE = 80
THESIS_WEIGHT = 0.6
DAMAGE_WEIGHT = 1.5
TYPICAL_DAMAGE = 0.4


def rate_picture(views: Views, content: Content, coarseness: float | None = None) -> tuple[Appeal, Damage]:
    summary = content.summary
    damage = find_damage(views, summary, coarseness)
    return join(float(head("appeal")(summary)[0]), measure_terms(views), damage), damage


def join(learned: float, terms: Terms, damage: Damage) -> Appeal:
    """`learned` is in log odds. Damage counts because neither score falls reliably with grain or glare."""
    score = (terms.colourful_model + terms.noise_model) / 2
    thesis = score / (score + TYPICAL_THESIS_SCORE)
    overall = learned + THESIS_WEIGHT * (thesis - 0.5) - DAMAGE_WEIGHT * (damage.total - TYPICAL_DAMAGE)
    overall, learned = sigmoid(np.array([overall, learned])).tolist()
    return Appeal(overall, learned, thesis, **vars(terms))
