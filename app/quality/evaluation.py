"""A site's figures beside the paper's."""

from pydantic import BaseModel, Field

from app.accounts.sites import Site
from app.base.database import Connection
from app.quality import paper
from app.quality.clicks import analyse_clicks
from app.quality.effects import abilities, phase_effects
from app.quality.samples import TRAINED, Basis, readings_with_habits, sample_readings
from app.quality.served import Standings
from app.quality.training import answered_rows, fit_models, shuffles_for
from models_core.preference.readings import BEHAVIOURS
from models_core.preference.scores import Baseline
from models_core.preference.validation import baselines, validate_paper_models

PAPER_SHUFFLES = 20


class Figure(BaseModel):
    ours: float | None
    paper: float


class BehaviourFigures(BaseModel):
    pb: Figure = Field(description="AUC of the like, from this behaviour.")
    pbq: Figure = Field(description="The same, with the editors' verdict.")
    p: float | None = Field(description="Of PBQ against PB, by a paired t-test over the folds.")
    cohens_d: float | None
    d_point: Figure
    d_pair: Figure
    d_pair_perceived_quality: Figure
    d_pair_title_consistency: Figure


class Evaluation(BaseModel):
    served: Standings
    best_auc_of_paper: float = paper.BEST_AUC
    baselines: dict[str, Baseline]
    click_rates: dict[str, Figure]
    cohens_d: dict[str, Figure] = Field(description="Of quality on preference, by phase.")
    behaviours: dict[str, BehaviourFigures]
    basis: Basis


def evaluate_quality(conn: Connection, site: Site) -> Evaluation:
    readings, sampled = sample_readings(conn, site, size=TRAINED)
    answered = readings_with_habits(conn, site)
    served = fit_models(site, answered, readings).standings
    matrix, liked, _ = answered_rows(answered)
    rates, phases = analyse_clicks(conn, site).by_quality, phase_effects(readings)

    def figures(place: int, name: str) -> BehaviourFigures:
        models = served.like and validate_paper_models(
            matrix, liked, place, shuffles_for(len(liked), PAPER_SHUFFLES)
        )
        able = abilities(readings.clicks, name)
        found = {
            "d_point": able.d_point["quality"],
            "d_pair": able.d_pair.pop("quality"),
            **{f"d_pair_{measure}": ability for measure, ability in able.d_pair.items()},
        }
        ours = {key: ability.score if ability else None for key, ability in found.items()}
        ours |= dict(models or {})
        beside = {
            key: Figure(ours=ours.get(key), paper=theirs)
            for key, theirs in paper.BY_BEHAVIOUR[name].items()
        }
        return BehaviourFigures(**beside, p=ours.get("p"), cohens_d=ours.get("cohens_d"))

    return Evaluation(
        served=served,
        baselines=baselines(matrix, liked) if served.like else {},
        click_rates={
            grade: Figure(ours=getattr(rates, grade).rate, paper=theirs)
            for grade, theirs in paper.CLICK_RATES.items()
        },
        cohens_d={
            phase: Figure(ours=phases[phase].by_quality.cohens_d, paper=theirs)
            for phase, theirs in paper.COHENS_D.items()
        },
        behaviours={name: figures(place, name) for place, name in enumerate(BEHAVIOURS)},
        basis=Basis.of(readings, sampled),
    )
