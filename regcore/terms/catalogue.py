"""Every function of model text. One that is listed here is offered by every front end."""

from regcore.terms.calendar import MONTH, QUARTER, SEASON, TREND, WEEK, WEEKDAY, YEAR
from regcore.terms.categories import BANDS, CATEGORY
from regcore.terms.lookbacks import CHANGE, COUNTER, GROWTH, LAG
from regcore.terms.transforms import LN, LOG10, SQRT

FUNCTIONS = (
    *(LN, LOG10, SQRT, CATEGORY, BANDS),
    *(TREND, SEASON, YEAR, QUARTER, MONTH, WEEK, WEEKDAY),
    *(COUNTER, LAG, CHANGE, GROWTH),
)
