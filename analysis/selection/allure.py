"""How well a photo would do as a cover (Obrador 13.1.4)."""

from photoplay.analysis.faces.appeal import group_appeal
from photoplay.analysis.records import Features

LANDSCAPE_ALLURE = 0.3


def allure_of(features: Features) -> float:
    landscape = LANDSCAPE_ALLURE * (features.width > features.height)
    return features.appeal.overall + group_appeal(features.subjects) / 2 + landscape
