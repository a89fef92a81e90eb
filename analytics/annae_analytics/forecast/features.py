"""What is known at the end of each week about the week `horizon` weeks later."""

from dataclasses import dataclass

import numpy as np

from annae_analytics.forecast.days_off import Calendar
from annae_analytics.forecast.visits import Floats, Visits, known_mean, shifted

# Added to both sides of a ratio, so that weeks with few visits or none stay finite.
CUSHION = 3.0
_YEAR_WEEKS = 365.25 / 7
_PAST_YEARS = 5
_MEMORIES = np.array([0.05, 0.25, 0.45, 0.65, 0.8, 0.9, 0.95])
_PARTS_OF_WEEK = (slice(0, 1), slice(0, 2), slice(2, 4), slice(4, 5), slice(5, 6), slice(6, 7))


def log_ratio(actual: Floats, expected: Floats) -> Floats:
    return np.log((actual + CUSHION) / (expected + CUSHION))


def scaled(expected: Floats, log_factor: Floats) -> Floats:
    """The inverse of `log_ratio`."""
    return np.maximum((expected + CUSHION) * np.exp(log_factor) - CUSHION, 0)


@dataclass(frozen=True)
class Examples:
    """Arrays by series and by the week in which the forecast is made."""

    inputs: Floats
    baseline: Floats  # The recent level, carried on to the target week's calendar.
    change: Floats  # The actual count against the baseline, as a log ratio.


class Features:
    """Calendar effects and smoothing are learnt from the first `learnt` weeks only."""

    def __init__(self, visits: Visits, calendar: Calendar, weather: Floats | None, learnt: int) -> None:
        self._visits, self._weather = visits, weather
        self._totals = visits.totals
        self._shares = calendar.expected_shares(visits.until(learnt))
        self._size = self._shares.sum(axis=2)
        self._level = _levels(self._totals, self._size, learnt)

    def baseline(self, horizon: int) -> Floats:
        return self._level * shifted(self._size, -horizon)

    def examples(self, horizon: int) -> Examples:
        baseline = self.baseline(horizon)
        change = log_ratio(shifted(self._totals, -horizon), baseline)
        own = [*self._recent(), *self._past_years(change)]
        # Epidemics and unusual days reach all series at once, and their mean is far less noisy.
        shared = [known_mean(column, axis=0) for column in own]
        columns = [*own, *shared, *self._dates(horizon), *self._last_weather()]
        inputs = np.stack([np.broadcast_to(column, baseline.shape) for column in columns], axis=-1)
        return Examples(inputs, baseline, change)

    def _against_level(self, lag: int) -> Floats:
        return log_ratio(shifted(self._totals, lag), self._level * shifted(self._size, lag))

    def _recent(self) -> list[Floats]:
        lags = [self._against_level(lag) for lag in range(13)]
        columns = [*lags[:4], known_mean(np.stack(lags[4:8]), 0), known_mean(np.stack(lags[8:]), 0)]
        if self._visits.is_daily:
            columns += [self._part_of_week(days) for days in _PARTS_OF_WEEK]
            columns.append(shifted(self._part_of_week(slice(4, 7)), 1))
        return columns

    def _part_of_week(self, days: slice) -> Floats:
        share, count = (values[:, :, days].sum(axis=2) for values in (self._shares, self._visits.parts))
        # Weighted by the days' share, so that a holiday's few visits say little.
        return np.asarray(np.sqrt(share) * log_ratio(count, self._level * share))

    def _past_years(self, change: Floats) -> list[Floats]:
        def usually(values: Floats, *offsets: int) -> Floats:
            # The same dates of an earlier year fall across two weeks.
            lags = [divmod(year * _YEAR_WEEKS + o, 1) for year in range(1, _PAST_YEARS + 1) for o in offsets]
            years = [
                (1 - part) * shifted(values, int(lag)) + part * shifted(values, int(lag) + 1)
                for lag, part in lags
            ]
            return known_mean(np.stack(years), 0)

        level = np.log(self._level + CUSHION)
        above_usual = level - usually(level, -1, 0, 1)
        lately = known_mean(np.stack([shifted(above_usual, lag) for lag in range(1, 27)]), 0)
        return [
            usually(change, 0),
            usually(change, -1, 0, 1),
            usually(change, -2, -1, 0, 1, 2),
            usually(self._against_level(1), 0),
            above_usual - lately,
        ]

    def _dates(self, horizon: int) -> list[Floats]:
        targets = np.arange(self._visits.week_count) + horizon
        season = 2 * np.pi * (self._visits.first_week.toordinal() / 7 + targets) / _YEAR_WEEKS
        size = np.log(self._size + 0.05)
        sizes = [shifted(size, lag) for lag in (-horizon - 1, -horizon, 0, 1)]
        return [np.sin(season), np.cos(season), *sizes]

    def _last_weather(self) -> list[Floats]:
        if self._weather is None:
            return []
        return list(np.moveaxis(self._weather - shifted(self._weather, 1), -1, 0))


def _levels(totals: Floats, size: Floats, learnt: int) -> Floats:
    """Visits in an ordinary week, smoothed exponentially with the memory that has suited each series best."""
    known = np.isfinite(totals)
    observed = np.stack([np.nan_to_num(totals), np.where(known, size, 0)])
    sums = np.zeros((2, len(_MEMORIES), len(totals)))
    levels = np.empty((len(_MEMORIES), *totals.shape))
    for week in range(totals.shape[1]):
        sums = sums * np.where(known[:, week], _MEMORIES[:, None], 1) + observed[:, None, :, week]
        levels[:, :, week] = sums[0] / np.where(sums[1] > 0, sums[1], np.nan)
    misses = log_ratio(totals[:, 1:learnt], (levels[:, :, :-1] * size[:, 1:])[:, :, : learnt - 1])
    # With nothing to go by, the middle memory wins.
    loss = np.nansum(np.abs(misses), axis=2) + 0.1 * np.abs(_MEMORIES - 0.65)[:, None]
    return np.asarray(levels[loss.argmin(axis=0), np.arange(len(totals))])
