"""What to fit: the model text and the options, parsed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from regcore.design.options import ROW_ORDER, Options, options_from, split_options
from regcore.findings import Remedy
from regcore.methods import Method
from regcore.terms.expression import Input
from regcore.terms.factors import Factor, Term
from regcore.terms.parser import parse_model


@dataclass(frozen=True)
class ModelSpec:
    outcome: Factor | None = None  # None, like no terms, leaves the choice to Regcore
    terms: tuple[Term, ...] | None = None
    options: Options = field(default_factory=Options)

    @classmethod
    def parse(cls, model: str = "", options: str = "", /, **keywords: object) -> ModelSpec:
        return cls(*parse_model(model), options_from([*split_options(options), *keywords.items()]))

    @property
    def method(self) -> Method:
        return self.options.method_class

    @property
    def model_text(self) -> str:
        drivers = f" = {' + '.join(map(str, self.terms))}" if self.terms else ""
        return f"{self.outcome or ''}{drivers}"

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        """Those of the terms."""
        return tuple(dict.fromkeys(each for term in self.terms or () for each in term.inputs))

    @property
    def outcome_inputs(self) -> tuple[Input, ...]:
        return self.outcome.inputs if self.outcome else ()

    @cached_property
    def drivers(self) -> tuple[str, ...]:
        """The columns that the terms use."""
        return _distinct(each.header for each in self.inputs)

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return _distinct(each.header for each in self.outcome_inputs)

    @property
    def row_columns(self) -> tuple[str, ...]:
        """Those beside the model text's that a row needs a value in."""
        return _distinct(
            [self.options.weights, self.options.exposure, self.options.se.cluster, *self.options.by]
        )

    @property
    def time_columns(self) -> tuple[str, ...]:
        time = (name for name in self.options.time if name.lower() != ROW_ORDER)
        return _distinct([*time, *self.options.series])

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Every one that the fit reads."""
        names = [*self.outcome_columns, *self.drivers, *self.row_columns, *self.time_columns]
        return _distinct(names)

    @property
    def looks_back(self) -> bool:
        return any(each.back for each in (*self.outcome_inputs, *self.inputs))

    @property
    def terms_need_time(self) -> bool:
        return any(each.needs_time for each in (*self.outcome_inputs, *self.inputs))

    @property
    def kept_blank(self) -> tuple[str, ...]:
        """The columns in which a blank is a case of its own."""
        if self.options.blanks == "drop":
            return ()
        needed = {*self.outcome_columns, *self.row_columns}
        return tuple(name for name in self.drivers if name not in needed)

    def using(self, method: Method) -> ModelSpec:
        return replace(self, options=replace(self.options, method=method.key))

    def adding(self, terms: Iterable[Term]) -> ModelSpec:
        return replace(self, terms=(*(self.terms or ()), *terms))

    def with_factors(self, changed: Callable[[Factor], Factor]) -> ModelSpec:
        """In every term. Terms that become alike are merged."""
        terms = (Term.of(*map(changed, term.factors)) for term in self.terms or ())
        return replace(self, terms=self.terms and (*{term.key: term for term in terms}.values(),))

    def applying(self, remedy: Remedy) -> ModelSpec:
        outcome, terms = parse_model(remedy.model) if remedy.model else (self.outcome, self.terms)
        options = self.options.updated(remedy.options)
        # Rows named before stay named.
        exclude = tuple(sorted({*self.options.exclude, *options.exclude}))
        include = tuple(sorted({*self.options.include, *options.include}))
        return ModelSpec(outcome, terms, replace(options, exclude=exclude, include=include))


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
