"""Synthetic workbooks to try Regcore on. `python -m regcore.samples.generate` writes them."""

from dataclasses import dataclass
from pathlib import Path

DATA_SHEET, PLAN_SHEET = "Data", "Plan"


@dataclass(frozen=True)
class Sample:
    key: str
    title: str
    question: str
    model: str
    options: str = ""

    @property
    def path(self) -> Path:
        """A workbook whose data sheet is to be fitted, and whose plan sheet is to be forecast."""
        return Path(__file__).with_name(f"{self.key}.xlsx")


SAMPLES = {
    sample.key: sample
    for sample in (
        Sample(
            "coffee",
            "Coffee shop demand",
            "How many drinks will we sell next week, and what moves the number?",
            "Units = Temperature + Weekend + Promo + Ad spend",
        ),
        Sample(
            "campaigns",
            "Marketing campaigns",
            "Which channels pay for themselves, and where should the budget go?",
            "Sales = TV + Radio + Newspaper",
            "spend=TV, Radio, Newspaper; margin=0.4",
        ),
        Sample(
            "premiums",
            "Car insurance premiums",
            "What should a policy cost, by the driver's age and past claims?",
            "ln(Premium) = Age + Age^2 + Claims + Car value + Area",
            "grid=Age, Claims",
        ),
        Sample(
            "motor",
            "Motor insurance claims",
            "What do claims cost for each year of cover, by the driver's age, area and vehicle?",
            "Claim cost = category(Age band, 35-49) + category(Area, Town) + Vehicle",
            "method=tweedie; exposure=Exposure; grid=Vehicle, Age band, Area",
        ),
        Sample(
            "default",
            "Credit-card default",
            "Which customers are likely to default?",
            "Default = Balance + Income + Late payments + Student",
            "method=logistic; costs=5, 1",
        ),
    )
}
