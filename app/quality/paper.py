"""Figures from Lu, Zhang, Ma, Shao, Liu and Ma, "Quality Effects on User Preferences and
Behaviors in Mobile News Streaming" (WWW 2019), to print beside a site's own."""

from models_core.preference.readings import BEHAVIOURS

CLICK_RATES = {"low": 0.3628, "high": 0.3140}
COHENS_D = {"before_read": 0.32, "after_read": 0.74, "post_task": 0.69}
# Tables 4 and 5, in the order of BEHAVIOURS.
_COLUMNS = {
    "pb": (0.5775, 0.6225, 0.6382, 0.4490, 0.5904, 0.6111),
    "pbq": (0.6249, 0.6526, 0.6486, 0.6142, 0.6477, 0.6709),
    "d_point": (0.6703, 0.6751, 0.7084, 0.6799, 0.6688, 0.6719),
    "d_pair": (0.5850, 0.6650, 0.8010, 0.6210, 0.6590, 0.5174),
    "d_pair_perceived_quality": (0.5470, 0.6940, 0.702, 0.5240, 0.6300, 0.5547),
    "d_pair_title_consistency": (0.5300, 0.6350, 0.6270, 0.5300, 0.5650, 0.5106),
}
BY_BEHAVIOUR = {
    behaviour: {name: column[place] for name, column in _COLUMNS.items()}
    for place, behaviour in enumerate(BEHAVIOURS)
}
BEST_AUC = max(_COLUMNS["pbq"])
