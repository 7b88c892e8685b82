"""Progress bars, on standard error so that standard output holds results only."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

Advance = Callable[[int], None]

LOG_INTERVAL_SECONDS = 30


@contextmanager
def progress_bar(description: str, total: int, done: int = 0) -> Iterator[Advance]:
    """Yield a function that takes the amount just done. Off a terminal, print a line at times."""
    # Training imports this module for `Advance`, and must not need rich.
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    # No refresh thread: the stages that show progress also fork workers.
    with Progress(
        *columns,
        console=console,
        auto_refresh=False,
        redirect_stdout=False,
        speed_estimate_period=300,
    ) as bar:
        task = bar.add_task(f"{description:<18}", total=total, completed=done)
        interval = 0.2 if console.is_terminal else LOG_INTERVAL_SECONDS
        shown_at = time.monotonic()

        def advance(amount: int) -> None:
            nonlocal shown_at
            bar.advance(task, amount)
            if time.monotonic() - shown_at > interval:
                shown_at = time.monotonic()
                bar.refresh()
                if not console.is_terminal:
                    left = bar.tasks[0].time_remaining
                    more = "" if left is None else f", {timedelta(seconds=round(left))} left"
                    console.print(f"{description}: {bar.tasks[0].percentage:.0f}%{more}")

        yield advance
        bar.update(task, completed=total)
